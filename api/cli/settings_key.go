package cli

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"odograph/model"
)

// configKey is one field of model.Config.
type configKey struct {
	value reflect.Value
	tag   reflect.StructTag
}

func (s configKey) setYAML(value any) error {
	switch value := value.(type) {
	case string:
		return s.set(value)
	case []any:
		if s.value.Kind() != reflect.Slice {
			return errors.New("it takes one value, not a list")
		}
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = fmt.Sprint(item)
		}
		return s.set(strings.Join(items, ","))
	}
	if s.value.Kind() == reflect.String { // YAML has read 0123 as 83 by now
		return errors.New("it is text, so put the value in quotes")
	}
	return s.set(fmt.Sprint(value))
}

func (s configKey) set(text string) error {
	parsed, err := parseAs(s.value.Interface(), text)
	if err != nil {
		return err
	}
	s.value.Set(reflect.ValueOf(parsed))
	if choices := strings.Fields(s.tag.Get("oneof")); len(choices) > 0 && !slices.Contains(choices, text) {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
	}
	if s.value.CanInt() {
		bound := s.tag.Get("min")
		if bound == "" {
			bound = "0"
		}
		if least, _ := parseAs(parsed, bound); s.value.Int() < reflect.ValueOf(least).Int() {
			return fmt.Errorf("%s is less than %s", text, bound)
		}
	}
	return nil
}

// parseAs reads text as a value of the same type as like.
func parseAs(like any, text string) (parsed any, err error) {
	var want string
	switch like.(type) {
	case string:
		return text, nil
	case []string:
		return splitList(text), nil
	case bool:
		want = "true or false"
		parsed, err = strconv.ParseBool(text)
	case int:
		want = "a whole number"
		parsed, err = strconv.Atoi(text)
	case time.Duration:
		want = "a duration such as 90s, 30m, 12h or 7d"
		parsed, err = parseDuration(text)
	case model.Size:
		want = "a size such as 500MB or 2GiB"
		var size uint64
		size, err = humanize.ParseBytes(text)
		parsed = model.Size(min(size, math.MaxInt64))
	case []netip.Prefix:
		want = "a list of addresses or networks such as 10.0.0.0/8"
		parsed, err = parseNetworks(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not %s", text, want)
	}
	return parsed, nil
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func parseDuration(text string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		n, err := strconv.ParseUint(days, 10, 16)
		return time.Duration(n) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}

func parseNetworks(text string) ([]netip.Prefix, error) {
	var networks []netip.Prefix
	for _, item := range splitList(text) {
		if address, err := netip.ParseAddr(item); err == nil {
			item += "/" + strconv.Itoa(address.BitLen())
		}
		network, err := netip.ParsePrefix(item)
		if err != nil {
			return nil, err
		}
		networks = append(networks, network.Masked())
	}
	return networks, nil
}
