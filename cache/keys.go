package cache

import "strconv"

// Every key name is in this file. A key is domain:kind:id; a vehicle's keys start with the hash
// tag {VIN} so that they share a cluster slot, and a shard's number is inside its tag so that
// shards do not.

// VersionKey holds the version of all admin data. It never expires.
const VersionKey = "sys:version"

// ClaimKey names the installation that is running on this Redis.
const ClaimKey = "lock:installation:running"

// Keys of admin data that exists once.
const (
	DeptTreeKey = "sys:dept:tree"
	MenusKey    = "sys:menu:all"
	SettingsKey = "sys:setting:all"
)

// LatestKey holds a vehicle's latest state.
func LatestKey(vin string) string { return "{" + vin + "}:telemetry:latest" }

// OnlineKey exists while a vehicle is online.
func OnlineKey(vin string) string { return "{" + vin + "}:online" }

// ProfileKey holds what a request needs of a vehicle.
func ProfileKey(vin string) string { return "{" + vin + "}:profile:aggregate" }

// DetailsKey holds the rest of a vehicle's profile.
func DetailsKey(vin string) string { return "{" + vin + "}:profile:details" }

// FleetKey holds a fleet.
func FleetKey(id int64) string { return "fleet:{" + number(id) + "}:profile" }

// FleetMembersKey holds one shard of a fleet's members.
func FleetMembersKey(id int64, shard int) string {
	return "fleet:{" + number(id) + ":" + strconv.Itoa(shard) + "}:vehicles"
}

// BloomKey holds one shard of the Bloom filter of VINs. It never expires.
func BloomKey(shard int) string { return "vin:bloom:{" + strconv.Itoa(shard) + "}" }

// RegistryVersionKey holds the version of all vehicles and fleets. It never expires.
const RegistryVersionKey = "vin:version"

// ImportKey holds how far an import has come, for as long as its node keeps saying so.
func ImportKey(id int64) string { return "import:progress:" + number(id) }

// CommandKey holds a command's status.
func CommandKey(id int64) string { return "cmd:seq:{" + number(id) + "}:status" }

// LoginKey exists while a login is not idle.
func LoginKey(id string) string { return "auth:token:" + id }

// CaptchaKey holds a captcha's answer.
func CaptchaKey(id string) string { return "auth:captcha:" + id }

// CodeKey holds the code that was sent to a phone or mailbox for one purpose.
func CodeKey(purpose, recipient string) string { return "auth:sms:" + purpose + ":" + recipient }

// DictKey holds a dictionary.
func DictKey(name string) string { return "sys:dict:" + name }

// RoleKey holds a role.
func RoleKey(id int64) string { return "sys:role:" + number(id) }

// LimitKey holds a counter. Those of one group share a cluster slot, so one script can take from them all.
func LimitKey(group, name string) string { return "limit:{" + group + "}:" + name }

// LockKey is held during work that must not overlap, such as the kind "task" or "import".
func LockKey(kind, name string) string { return "lock:" + kind + ":" + name }

func number(id int64) string { return strconv.FormatInt(id, 10) }
