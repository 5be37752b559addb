package model

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"regexp"
	"strings"
)

// The lengths between which a VIN is accepted.
const (
	MinVINLength = 3
	MaxVINLength = 32
)

// NormalizeVIN returns s in upper case, and whether it is 3 to 32 ASCII
// letters, digits or hyphens. It does not allocate for an upper-case VIN.
func NormalizeVIN(s string) (string, bool) {
	if len(s) < MinVINLength || len(s) > MaxVINLength {
		return "", false
	}
	for i := range len(s) {
		switch c := s[i]; {
		case c >= '0' && c <= '9', c >= 'A' && c <= 'Z', c >= 'a' && c <= 'z', c == '-':
		default:
			return "", false
		}
	}
	return strings.ToUpper(s), true
}

// floatedVIN has no third zero, since 123.000 may be 123000.
var floatedVIN = regexp.MustCompile(`^(\d+)[.,]00?$`)

// VINOfCell is NormalizeVIN for a table's cell, where scripts and spreadsheets write 2619 as 2619.0.
// No VIN has a point, so that can mean nothing else.
func VINOfCell(cell string) (string, bool) {
	if vin, ok := NormalizeVIN(cell); ok {
		return vin, true
	}
	return NormalizeVIN(floatedVIN.ReplaceAllString(cell, "$1"))
}

// StandardVIN reports whether a normalised VIN has the form of ISO 3779: 17
// characters without I, O, Q or a hyphen. The check digit is tested only for
// North America and China, since makers elsewhere need not use one.
func StandardVIN(vin string) bool {
	if len(vin) != 17 || strings.ContainsAny(vin, "IOQ-") {
		return false
	}
	return !strings.ContainsRune("12345L", rune(vin[0])) || vin[8] == VINCheckDigit(vin)
}

// VINCheckDigit computes the ninth character of a 17-character VIN from the others.
func VINCheckDigit(vin string) byte {
	// A character's value is its place in this string, modulo 10.
	const values = "0123456789.ABCDEFGH..JKLMN.P.R..STUVWXYZ"
	weights := [17]int{8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2}
	sum := 0
	for i, weight := range weights {
		sum += weight * (max(strings.IndexByte(values, vin[i]), 0) % 10)
	}
	return "0123456789X"[sum%11]
}

// NewVehicleSecret returns 130 random bits as 26 letters and digits, which no
// shell or spreadsheet alters.
func NewVehicleSecret() string { return rand.Text() }

// HashVehicleSecret is the stored form of a secret. The hash is a fast one
// because a whole fleet may sign in at once; the VIN salts it.
func HashVehicleSecret(vin, secret string) string {
	sum := sha256.Sum256([]byte(vin + ":" + secret))
	return hex.EncodeToString(sum[:])
}

// SecretMatches compares secret with the stored hash in constant time.
func (p Profile) SecretMatches(secret string) bool {
	return subtle.ConstantTimeCompare([]byte(HashVehicleSecret(p.VIN, secret)), []byte(p.SecretHash)) == 1
}
