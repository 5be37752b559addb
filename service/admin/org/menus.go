package org

import (
	"context"
	"regexp"
	"slices"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

const maxMenuDepth = 4

var (
	menuPath = regexp.MustCompile(`^(/[\w-][^\s\\]*)?$`)

	errNoMenu       = model.NotFound("menu_not_found", "there is no such menu entry", "菜单不存在")
	errMenuPath     = model.Invalid("bad_path", "a path is a page of the console, such as /fleet/vehicles, or empty for a group", "路径须为控制台页面（如 /fleet/vehicles）；目录请留空").At("path")
	errMenuParent   = model.Invalid("not_a_group", "the parent must be a group, which is an entry without a path", "上级必须是目录（没有路径的菜单）").At("parentId")
	errMenuNotEmpty = model.Conflict("menu_in_use", "%q still has entries under it; move or delete them first", "%q 下仍有子菜单，请先移走或删除")
)

// MenuInput describes a new menu entry.
type MenuInput struct {
	Title      string `json:"title" minLength:"1" maxLength:"64"`
	TitleZh    string `json:"titleZh,omitempty" maxLength:"64"`
	ParentID   *int64 `json:"parentId,omitempty"`
	Path       string `json:"path,omitempty" maxLength:"255" doc:"A page of the console, with a query if need be; empty for a group."`
	Icon       string `json:"icon,omitempty" maxLength:"64" pattern:"^[A-Za-z]*$"`
	Permission string `json:"permission,omitempty" maxLength:"64"`
	Sort       int    `json:"sort,omitempty" minimum:"-1000000" maximum:"1000000"`
	Enabled    *bool  `json:"enabled,omitempty"`
}

// MenuPatch changes a menu entry.
type MenuPatch struct {
	Title      *string               `json:"title,omitempty" minLength:"1" maxLength:"64"`
	TitleZh    *string               `json:"titleZh,omitempty" maxLength:"64"`
	ParentID   model.Nullable[int64] `json:"parentId,omitzero" nullable:"true"`
	Path       *string               `json:"path,omitempty" maxLength:"255"`
	Icon       *string               `json:"icon,omitempty" maxLength:"64" pattern:"^[A-Za-z]*$"`
	Permission *string               `json:"permission,omitempty" maxLength:"64"`
	Sort       *int                  `json:"sort,omitempty" minimum:"-1000000" maximum:"1000000"`
	Enabled    *bool                 `json:"enabled,omitempty"`
}

// Menus lists the menu entries, without their children.
func (s *Service) Menus(ctx context.Context, q model.ListQuery) (model.Page[model.Menu], error) {
	return store.List[model.Menu](s.db.Query(ctx), q, store.Listing{
		Search: []string{"title", "title_zh", "path"}, Sorts: map[string]string{"title": "title", "sort": "sort", "path": "path"}, Default: "id",
	})
}

// MenuTree returns every entry, whoever may see it, from the cache.
func (s *Service) MenuTree(ctx context.Context) (model.Page[model.Menu], error) {
	all, err := s.auth.Menus(ctx)
	return model.Page[model.Menu]{Items: model.MenuTree(all, 0, func(model.Menu) bool { return true }), Total: int64(len(all))}, err
}

// Menu reads one entry.
func (s *Service) Menu(ctx context.Context, id int64) (menu model.Menu, err error) {
	err = s.db.Query(ctx).Take(&menu, id).Error
	return menu, store.Found(err, errNoMenu)
}

// CreateMenu adds an entry.
func (s *Service) CreateMenu(ctx context.Context, in MenuInput) (model.Menu, error) {
	menu := model.Menu{Enabled: true}
	model.Apply(&menu, in)
	err := s.db.Change(ctx, func(tx *store.Tx) error { return s.saveMenu(tx, &menu) })
	audit.Record(ctx, "menu "+menu.Title, nil, menu)
	return menu, err
}

// UpdateMenu changes or moves an entry.
func (s *Service) UpdateMenu(ctx context.Context, id int64, in MenuPatch) (menu model.Menu, err error) {
	err = s.db.Change(ctx, func(tx *store.Tx) error {
		if err := tx.Take(&menu, id).Error; err != nil {
			return store.Found(err, errNoMenu)
		}
		before := menu
		model.Apply(&menu, in)
		audit.Record(ctx, "menu "+before.Title, before, menu)
		return s.saveMenu(tx, &menu)
	})
	return menu, err
}

func (s *Service) saveMenu(tx *store.Tx, menu *model.Menu) error {
	if err := trimName(&menu.Title, "title"); err != nil {
		return err
	}
	if !menuPath.MatchString(menu.Path) {
		return errMenuPath
	}
	if menu.Permission != "" {
		if err := s.permissions.Check([]string{menu.Permission}); err != nil {
			return model.ErrorOf(err).At("permission")
		}
	}
	var all []model.Menu
	if err := tx.Find(&all).Error; err != nil {
		return err
	}
	if err := checkPlace(all, *menu); err != nil {
		return err
	}
	tx.Forget(cache.MenusKey)
	return save(tx, menu.ID, menu)
}

// checkPlace keeps the menus a shallow tree whose pages are leaves.
func checkPlace(all []model.Menu, menu model.Menu) error {
	depth := 1
	if menu.ID != 0 {
		depth += height(model.MenuTree(all, menu.ID, func(model.Menu) bool { return true }))
	}
	if depth > 1 && menu.Path != "" {
		return errMenuNotEmpty.With(menu.Title).At("path")
	}
	for above := menu.ParentID; above != nil; depth++ {
		at := slices.IndexFunc(all, func(m model.Menu) bool { return m.ID == *above })
		switch {
		case at < 0 || all[at].Path != "":
			return errMenuParent
		case *above == menu.ID:
			return errCycle.With(menu.Title)
		}
		above = all[at].ParentID
	}
	if depth > maxMenuDepth {
		return errTooDeep.With(maxMenuDepth)
	}
	return nil
}

func height(menus []model.Menu) (levels int) {
	for _, menu := range menus {
		levels = max(levels, 1+height(menu.Children))
	}
	return levels
}

// DeleteMenu deletes an entry that has none under it.
func (s *Service) DeleteMenu(ctx context.Context, id int64) error {
	menu, err := s.Menu(ctx, id)
	if err != nil {
		return err
	}
	audit.Record(ctx, "menu "+menu.Title, menu, nil)
	err = s.db.Change(ctx, func(tx *store.Tx) error {
		tx.Forget(cache.MenusKey)
		return tx.Delete(&menu).Error
	})
	if store.IsInUse(err) {
		return errMenuNotEmpty.With(menu.Title)
	}
	return err
}
