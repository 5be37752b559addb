package setting

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	errZone    = model.Invalid("unknown_time_zone", "%q is not a time zone; use a name such as Asia/Shanghai or UTC", "%q 不是时区，请使用 Asia/Shanghai、UTC 等名称")
	errTitle   = model.Invalid("blank_title", "the title cannot be blank", "标题不能为空").At("title")
	errTileURL = model.Invalid("bad_tile_url",
		"a tile address is an http:// or https:// URL with {x}, {y} and {z}, and no other placeholder but {s} and {r}",
		"瓦片地址须为含 {x}、{y}、{z} 的 http:// 或 https:// 网址，其他占位符仅限 {s} 和 {r}").At("mapTileUrl")
)

// tileURL admits the hosts that a Content-Security-Policy can name, and the placeholders that the map fills.
var tileURL = regexp.MustCompile(`^https?://([A-Za-z0-9-]*\{s\}[A-Za-z0-9-]*\.)?[A-Za-z0-9.-]+(:[0-9]+)?[/?]([^\s{}]|\{([xyzsr]|-y)\})*$`)

// DisplaySettings are those that shape every page.
type DisplaySettings struct {
	Title          string `json:"title"`
	TimeZone       string `json:"timeZone" doc:"Of daily figures and of new jobs."`
	MapTileURL     string `json:"mapTileUrl" doc:"Empty for the bundled land outlines."`
	MapDatum       string `json:"mapDatum" enum:"wgs84,gcj02"`
	MapAttribution string `json:"mapAttribution"`
}

// Settings are the system settings. A number of days that is 0 means for ever.
type Settings struct {
	DisplaySettings
	OperationLogDays int `json:"operationLogDays"`
	LoginLogDays     int `json:"loginLogDays"`
	ErrorLogDays     int `json:"errorLogDays"`
	FileDays         int `json:"fileDays"`
	AlarmDays        int `json:"alarmDays" doc:"Counted from an alarm's clearing. Open ones stay."`
}

// SettingsPatch changes system settings.
type SettingsPatch struct {
	Title            *string `json:"title,omitempty" maxLength:"40"`
	TimeZone         *string `json:"timeZone,omitempty" maxLength:"64"`
	MapTileURL       *string `json:"mapTileUrl,omitempty" maxLength:"1000" doc:"Every user and wall display can read it, since their browsers fetch the tiles."`
	MapDatum         *string `json:"mapDatum,omitempty" enum:"wgs84,gcj02"`
	MapAttribution   *string `json:"mapAttribution,omitempty" maxLength:"200"`
	OperationLogDays *int    `json:"operationLogDays,omitempty" minimum:"0" maximum:"36500" doc:"0 keeps them for ever, as for the other days."`
	LoginLogDays     *int    `json:"loginLogDays,omitempty" minimum:"0" maximum:"36500"`
	ErrorLogDays     *int    `json:"errorLogDays,omitempty" minimum:"0" maximum:"36500"`
	FileDays         *int    `json:"fileDays,omitempty" minimum:"0" maximum:"36500"`
	AlarmDays        *int    `json:"alarmDays,omitempty" minimum:"0" maximum:"36500"`
}

// settingsRow is the one row of its table.
type settingsRow struct {
	ID      int
	Content string
}

func (settingsRow) TableName() string { return "settings" }

// Settings returns the system settings.
func (s *Service) Settings(ctx context.Context) (Settings, error) {
	return s.settings.Get(ctx, cache.SettingsKey, func(ctx context.Context) (Settings, error) { return readSettings(s.db.Query(ctx)) })
}

// readSettings lays what is stored over the defaults.
func readSettings(query *gorm.DB) (Settings, error) {
	settings := Settings{
		DisplaySettings:  DisplaySettings{Title: "odograph", TimeZone: "UTC", MapDatum: "wgs84"},
		OperationLogDays: 365, LoginLogDays: 365, ErrorLogDays: 30,
	}
	var row settingsRow
	if err := query.Take(&row).Error; err != nil {
		return settings, err
	}
	err := json.Unmarshal([]byte(row.Content), &settings)
	return settings, err
}

// UpdateSettings changes the settings that the patch names.
func (s *Service) UpdateSettings(ctx context.Context, patch SettingsPatch) (settings Settings, err error) {
	err = s.db.Change(ctx, func(tx *store.Tx) error {
		before, err := readSettings(tx.DB)
		if err != nil {
			return err
		}
		settings = before
		model.Apply(&settings, patch)
		if err := settings.tidy(); err != nil {
			return err
		}
		content, err := json.Marshal(settings)
		if err != nil {
			return err
		}
		tx.Forget(cache.SettingsKey)
		audit.Record(ctx, "system settings", before, settings)
		return tx.Rewrite(&settingsRow{ID: 1, Content: string(content)})
	})
	return settings, err
}

func (s *Settings) tidy() error {
	s.Title, s.MapTileURL = strings.TrimSpace(s.Title), strings.TrimSpace(s.MapTileURL)
	has := func(part string) bool { return strings.Contains(s.MapTileURL, part) }
	placesTiles := has("{x}") && has("{z}") && (has("{y}") || has("{-y}"))
	switch {
	case s.Title == "":
		return errTitle
	case s.MapTileURL != "" && (!placesTiles || !tileURL.MatchString(s.MapTileURL)):
		return errTileURL
	}
	_, err := LoadZone(s.TimeZone, "timeZone")
	return err
}

// Zone returns the time zone that a request's tz names, or the system's if it names none.
func (s *Service) Zone(ctx context.Context, tz string) (*time.Location, error) {
	if tz == "" {
		settings, err := s.Settings(ctx)
		if err != nil {
			return nil, err
		}
		tz = settings.TimeZone
	}
	return LoadZone(tz, "tz")
}

// LoadZone returns the zone with an IANA name, or an error at the field. "Local" is refused, since nodes may differ in it.
func LoadZone(name, field string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, errZone.With(model.Clip(name, 64)).At(field)
	}
	return zone, nil
}
