package command

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"odograph/model"
)

// Dictionary is the name of the dictionary whose entries are further types.
const Dictionary = "command_type"

const maxParamsBytes = 2048

var (
	errUnknownType = model.Invalid("unknown_command_type",
		"%q is not a command type; use one of %s, or add it to the dictionary "+Dictionary,
		"%q 不是指令类型，可用类型：%s；也可将其加入字典 "+Dictionary).At("type")
	errParamsTooLarge = model.Invalid("params_too_large", "params may have %d bytes at most", "params 最多 %d 字节").At("params")
	errInterval       = model.Invalid("bad_interval",
		`setInterval needs "seconds", a number from 1 to 86400`, `setInterval 需要 "seconds"，取值 1 到 86400`).At("params")
	errClimate = model.Invalid("bad_climate",
		`climate takes "on", true or false, and "temperature", from 10 to 35 °C`,
		`climate 的参数为 "on"（true 或 false）和 "temperature"（10 到 35 °C）`).At("params")
)

// Type is a kind of command.
type Type struct {
	Name    string `json:"name"`
	Label   string `json:"label,omitempty" doc:"From the dictionary; a built-in type has none."`
	LabelZh string `json:"labelZh,omitempty"`
}

var builtIn = []Type{{Name: "lock"}, {Name: "unlock"}, {Name: "flash"}, {Name: "climate"}, {Name: "setInterval"}}

// Types returns the built-in types, and then those of the dictionary.
func (s *Service) Types(ctx context.Context) ([]Type, error) {
	more, err := s.MoreTypes(ctx)
	types := slices.Clone(builtIn)
	for _, t := range more {
		if !slices.Contains(builtIn, Type{Name: t.Name}) {
			types = append(types, t)
		}
	}
	return types, err
}

func (s *Service) validate(ctx context.Context, o Order) error {
	if text, err := json.Marshal(o.Params); err != nil || len(text) > maxParamsBytes {
		return errParamsTooLarge.With(maxParamsBytes)
	}
	if slices.Contains(builtIn, Type{Name: o.Type}) {
		return checkParams(o)
	}
	types, err := s.Types(ctx)
	if err != nil {
		return err
	}
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
	}
	if !slices.Contains(names, o.Type) {
		return errUnknownType.With(o.Type, strings.Join(names, ", "))
	}
	return nil
}

func checkParams(o Order) error {
	within := func(name string, least, most float64) bool {
		var n float64
		return json.Unmarshal(o.Params[name], &n) == nil && least <= n && n <= most
	}
	on := string(o.Params["on"])
	switch {
	case o.Type == "setInterval" && !within("seconds", 1, 86400):
		return errInterval
	case o.Type == "climate" && on != "" && on != "true" && on != "false",
		o.Type == "climate" && o.Params["temperature"] != nil && !within("temperature", 10, 35):
		return errClimate
	}
	return nil
}
