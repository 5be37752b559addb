package cache

// RegistryVersionKey holds the version of all vehicles and fleets. It never expires.
const RegistryVersionKey = "vin:version"

// ImportKey holds how far an import has come, for as long as its node keeps saying so.
func ImportKey(id int64) string { return "import:progress:" + number(id) }
