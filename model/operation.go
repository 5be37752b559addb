package model

import (
	"regexp"
	"strings"
	"time"
)

// Who may call an operation that needs no permission.
const (
	Anyone   = "anyone"
	SignedIn = "signed-in" // a login or an API token
	InPerson = "in-person" // a login only
)

// Operation declares a REST operation. Its route, validation, OpenAPI entry, place in the
// permission list, audit entry and 401 and 403 tests all follow from this.
type Operation struct {
	ID          string // camelCase, unique
	Method      string
	Path        string // below /api/v1, with {parameters}
	Summary     string
	Description string
	Access      string   // Anyone, SignedIn, InPerson, or a permission such as "user:list"; "a:b|c:d" takes either
	Status      int      // of success, if not the usual one
	Limit       Rate     // for each caller, beside http.rate_limit
	MaxBody     int64    // bytes; 1 MiB if zero
	Accepts     []string // media types of a body that the handler reads as a stream
	Unaudited   bool     // a write that is too frequent, or too slight, for the operation log
	Unlimited   bool     // exempt from http.rate_limit
}

// Permissions returns those of which a caller needs one; none if Access is not a permission.
func (o *Operation) Permissions() []string {
	if o.Access == Anyone || o.Access == SignedIn || o.Access == InPerson {
		return nil
	}
	return strings.Split(o.Access, "|")
}

// Rate is a number of events allowed in a period.
type Rate struct {
	Count int
	Per   time.Duration
}

var secretField = regexp.MustCompile(`(?i)(secret|token|password|hash)$`)

// IsSecretField tells, by its JSON name, whether a field must stay out of logs, exports and stored replies.
func IsSecretField(name string) bool { return secretField.MatchString(name) }
