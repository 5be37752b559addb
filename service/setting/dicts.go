package setting

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

// maxDictBytes leaves room for what the cache stores beside a value.
const maxDictBytes = cache.MaxValueSize - 1000

var dictName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,63}$`)

var (
	errNoDict    = model.NotFound("dict_not_found", "there is no such dictionary", "字典不存在")
	errDictTaken = model.Conflict("dict_name_taken", "a dictionary has this name already", "字典名称已存在").At("name")
	errDictName  = model.Invalid("bad_dict_name",
		`a dictionary's name is a letter and then up to 63 letters, digits, "_", "." or "-", and is not "export"`,
		`字典名称须以字母开头，由至多 64 个字母、数字、"_"、"." 或 "-" 组成，且不能是 "export"`).At("name")
	errBlankItem    = model.Invalid("blank_dict_item", "entry %d needs a label and a value", "第 %d 项缺少标签或值").At("items")
	errRepeatedItem = model.Invalid("repeated_dict_value", "the value %q is in the dictionary twice", "值 %q 重复").At("items")
	errDictTooLarge = model.Invalid("dict_too_large", "a dictionary may hold %d KB at most", "字典最大 %d KB").At("items")
)

// Dict is a named list of choices.
type Dict struct {
	ID          int64      `json:"id"`
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Items       []DictItem `json:"items" gorm:"serializer:json"`
	CreatedAt   time.Time  `json:"createdAt"`
	UpdatedAt   time.Time  `json:"updatedAt"`
}

// DictItem is one choice.
type DictItem struct {
	Label   string `json:"label" maxLength:"64"`
	LabelZh string `json:"labelZh,omitempty" maxLength:"64" doc:"The label in Chinese, if it differs."`
	Value   string `json:"value" maxLength:"64"`
}

// DictInput describes a new dictionary.
type DictInput struct {
	Name        string     `json:"name" maxLength:"64"`
	Description string     `json:"description,omitempty" maxLength:"255"`
	Items       []DictItem `json:"items,omitempty" maxItems:"2000" doc:"In the order in which they are offered."`
}

// DictPatch changes a dictionary.
type DictPatch struct {
	Name        *string    `json:"name,omitempty" maxLength:"64"`
	Description *string    `json:"description,omitempty" maxLength:"255"`
	Items       []DictItem `json:"items,omitempty" maxItems:"2000" doc:"Replaces all entries."`
}

// EncodedDict returns a dictionary as JSON, which the caller must not change.
func (s *Service) EncodedDict(ctx context.Context, name string) ([]byte, error) {
	if !dictName.MatchString(name) {
		return nil, errNoDict
	}
	return s.replies.Get(ctx, cache.DictKey(name), func(ctx context.Context) (json.RawMessage, error) {
		var dict Dict
		if err := s.db.Query(ctx).Take(&dict, "name = ?", name).Error; err != nil {
			return nil, store.Found(err, errNoDict)
		}
		return json.Marshal(dict)
	})
}

// Items returns a dictionary's entries: none if there is no such dictionary.
func (s *Service) Items(ctx context.Context, name string) ([]DictItem, error) {
	encoded, err := s.EncodedDict(ctx, name)
	if model.IsNotFound(err) {
		return nil, nil
	}
	var dict Dict
	if err == nil {
		err = json.Unmarshal(encoded, &dict)
	}
	return dict.Items, err
}

// Dicts lists dictionaries.
func (s *Service) Dicts(ctx context.Context, q model.ListQuery) (model.Page[Dict], error) {
	return store.List[Dict](s.db.Query(ctx), q, store.Listing{
		Search: []string{"name", "description"}, Default: "name",
		Sorts: map[string]string{"name": "name", "createdAt": "id", "updatedAt": "updated_at"},
	})
}

// CreateDict adds a dictionary.
func (s *Service) CreateDict(ctx context.Context, in DictInput) (Dict, error) {
	dict := Dict{Items: []DictItem{}}
	model.Apply(&dict, in)
	if err := dict.tidy(); err != nil {
		return dict, err
	}
	err := s.db.Change(ctx, func(tx *store.Tx) error {
		tx.Forget(cache.DictKey(dict.Name))
		return store.Unique(tx.Create(&dict).Error, errDictTaken)
	})
	audit.Record(ctx, "dictionary "+dict.Name, nil, dict)
	return dict, err
}

// UpdateDict changes a dictionary.
func (s *Service) UpdateDict(ctx context.Context, name string, patch DictPatch) (dict Dict, err error) {
	err = s.db.Change(ctx, func(tx *store.Tx) error {
		if err := tx.Take(&dict, "name = ?", name).Error; err != nil {
			return store.Found(err, errNoDict)
		}
		before := dict
		model.Apply(&dict, patch)
		if err := dict.tidy(); err != nil {
			return err
		}
		tx.Forget(cache.DictKey(before.Name), cache.DictKey(dict.Name))
		audit.Record(ctx, "dictionary "+dict.Name, before, dict)
		return store.Unique(tx.Rewrite(&dict), errDictTaken)
	})
	return dict, err
}

// DeleteDict removes a dictionary. Records keep the values that they took from it.
func (s *Service) DeleteDict(ctx context.Context, name string) error {
	return s.db.Change(ctx, func(tx *store.Tx) error {
		var dict Dict
		if err := tx.Take(&dict, "name = ?", name).Error; err != nil {
			return store.Found(err, errNoDict)
		}
		tx.Forget(cache.DictKey(dict.Name))
		audit.Record(ctx, "dictionary "+dict.Name, dict, nil)
		return tx.Delete(&dict).Error
	})
}

// tidy trims the entries and checks the whole.
func (d *Dict) tidy() error {
	if !dictName.MatchString(d.Name) || d.Name == "export" {
		return errDictName
	}
	seen := map[string]bool{}
	for i, item := range d.Items {
		item = DictItem{Label: strings.TrimSpace(item.Label), LabelZh: strings.TrimSpace(item.LabelZh), Value: strings.TrimSpace(item.Value)}
		switch {
		case item.Label == "" || item.Value == "":
			return errBlankItem.With(i + 1)
		case seen[item.Value]:
			return errRepeatedItem.With(item.Value)
		}
		d.Items[i], seen[item.Value] = item, true
	}
	if encoded, _ := json.Marshal(d); len(encoded) > maxDictBytes {
		return errDictTooLarge.With(maxDictBytes / 1000)
	}
	return nil
}
