package cache

import "strings"

// Kind is a family of keys, for the cache page.
type Kind struct {
	Name    string
	Pattern string // as SCAN takes it
	Traits  Trait
}

// Trait is a property of a kind of key.
type Trait uint8

// The traits.
const (
	Clearable  Trait = 1 << iota // it is read again from its record when it is missing
	Versioned                    // nodes keep it in memory until the version of admin data rises
	PerVehicle                   // its name holds a VIN
	Private                      // its name holds a login's id, a phone number or the like
	Lasting                      // it is meant to have no expiry
)

// Is tells whether the kind has the trait.
func (k Kind) Is(trait Trait) bool { return k.Traits&trait != 0 }

func anyNumber(key string) string { return strings.ReplaceAll(key, "0", "*") }

// Kinds holds every family of keys that the product writes. A new key needs a line here.
var Kinds = []Kind{
	{"state", LatestKey("*"), Clearable | PerVehicle},
	{"online", OnlineKey("*"), PerVehicle},
	{"profiles", ProfileKey("*"), Clearable | PerVehicle},
	{"details", DetailsKey("*"), Clearable | PerVehicle},
	{"fleets", anyNumber(FleetKey(0)), Clearable},
	{"members", anyNumber(FleetMembersKey(0, 0)), Clearable},
	{"command", anyNumber(CommandKey(0)), Clearable},
	{"dict", DictKey("*"), Clearable | Versioned},
	{"setting", SettingsKey, Clearable | Versioned},
	{"departments", DeptTreeKey, Clearable | Versioned},
	{"menus", MenusKey, Clearable | Versioned},
	{"roles", anyNumber(RoleKey(0)), Clearable | Versioned},
	{"bloom", anyNumber(BloomKey(0)), Lasting},
	{"adminVersion", VersionKey, Lasting},
	{"registryVersion", RegistryVersionKey, Lasting},
	{"imports", anyNumber(ImportKey(0)), 0},
	{"logins", LoginKey("*"), Private},
	{"captchas", CaptchaKey("*"), Private},
	{"codes", CodeKey("*", "*"), Private},
	{"limits", LimitKey("*", "*"), Private},
	{"locks", LockKey("*", "*"), Private},
}

// KindOf returns a key's family; it has no name if the key is not the product's.
func KindOf(key string) Kind {
	for _, kind := range Kinds {
		prefix, _, open := strings.Cut(kind.Pattern, "*")
		suffix := kind.Pattern[strings.LastIndexByte(kind.Pattern, '*')+1:]
		if key == kind.Pattern || open && strings.HasPrefix(key, prefix) && strings.HasSuffix(key, suffix) {
			return kind
		}
	}
	return Kind{}
}
