package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/rawbytes"
	"github.com/knadh/koanf/v2"

	"odograph/model"
)

const (
	envPrefix   = "ODOGRAPH_"
	defaultFile = "config.yaml"
)

// notSettings are variables with the prefix that the client commands read, or that Kubernetes sets for a service named odograph.
var notSettings = regexp.MustCompile(`^ODOGRAPH_(TOKEN|URL|(\w+_)?(SERVICE_(HOST|PORT\w*)|PORT(_\d+_\w+)?))$`)

// settingsFlag is the flag of every command that reads settings.
type settingsFlag struct {
	Config string `short:"c" type:"existingfile" placeholder:"FILE" help:"The settings file (default: config.yaml, if there is one). ODOGRAPH_SECTION_NAME in the environment overrides its section.name."`
}

func (f settingsFlag) load(env Env) (model.Config, error) {
	name := f.Config
	if name == "" {
		name = defaultFile
	}
	file, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return model.Config{}, err
	}
	return LoadSettings(file, env.Vars)
}

// LoadSettings returns the defaults, overridden by a file's YAML and then by the environment.
func LoadSettings(file []byte, vars []string) (model.Config, error) {
	var cfg model.Config
	settings := settingsOf(&cfg)
	for key, s := range settings {
		if err := s.set(s.tag.Get("default")); err != nil {
			return cfg, fmt.Errorf("%s: %w", key, err)
		}
	}
	if err := applyFile(settings, file); err != nil {
		return cfg, err
	}
	if err := applyEnv(settings, vars); err != nil {
		return cfg, err
	}
	return cfg, nil
}

// SettingKeys lists every setting's key, in order.
func SettingKeys() []string { return slices.Sorted(maps.Keys(settingsOf(&model.Config{}))) }

// SettingVar is the environment variable of a setting's key.
func SettingVar(key string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

func settingsOf(cfg *model.Config) map[string]configKey {
	settings := map[string]configKey{}
	for section, fields := range reflect.ValueOf(cfg).Elem().Fields() {
		for field, value := range fields.Fields() {
			settings[section.Tag.Get("key")+"."+field.Tag.Get("key")] = configKey{value, field.Tag}
		}
	}
	return settings
}

func applyFile(settings map[string]configKey, file []byte) error {
	tree := koanf.New(".")
	if err := tree.Load(rawbytes.Provider(file), yaml.Parser()); err != nil {
		return fmt.Errorf("the settings file is not valid YAML: %w", err)
	}
	for _, key := range tree.Keys() {
		value := tree.Get(key)
		s, known := settings[key]
		emptySection := value == nil && slices.ContainsFunc(SettingKeys(), func(k string) bool { return strings.HasPrefix(k, key+".") })
		switch {
		case !known && !emptySection:
			return fmt.Errorf("%s: there is no such setting; config.yaml in the release lists them all", key)
		case value != nil:
			if err := s.setYAML(value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

func applyEnv(settings map[string]configKey, vars []string) error {
	keys := map[string]string{}
	for key := range settings {
		keys[SettingVar(key)] = key
	}
	for _, pair := range vars {
		name, value, _ := strings.Cut(pair, "=")
		key, known := keys[name]
		switch {
		case known:
			if err := settings[key].set(value); err != nil {
				return fmt.Errorf("%s (%s): %w", key, name, err)
			}
		case strings.HasPrefix(name, envPrefix) && !notSettings.MatchString(name):
			return fmt.Errorf("%s: there is no such setting; config.yaml in the release lists them all", name)
		}
	}
	return nil
}
