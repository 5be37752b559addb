package migrations

import (
	"fmt"
	"slices"
	"strings"
	"text/template"
)

// render returns a file's statements for one of the two databases.
func render(name string, isMySQL bool) ([]string, error) {
	pick := func(mysql, sqlite string) string {
		if isMySQL {
			return mysql
		}
		return sqlite
	}
	parsed, err := template.New(name).Funcs(template.FuncMap{
		"mysql": func() bool { return isMySQL },
		// a key that is never reused
		"id": func() string {
			return pick("BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
		},
		// up to n characters, compared without case
		"text": func(n int) string { return pick(fmt.Sprintf("VARCHAR(%d)", n), "TEXT COLLATE NOCASE") },
		// up to n characters, compared exactly
		"exact":    func(n int) string { return pick(fmt.Sprintf("VARCHAR(%d) COLLATE utf8mb4_bin", n), "TEXT") },
		"longtext": func() string { return pick("MEDIUMTEXT", "TEXT") },
		"blob":     func() string { return pick("MEDIUMBLOB", "BLOB") },
		"time":     func() string { return pick("DATETIME(3)", "DATETIME") },
		"now":      func() string { return pick("UTC_TIMESTAMP(3)", "strftime('%Y-%m-%d %H:%M:%S+00:00')") },
		// follows a table's closing bracket
		"table": func() string {
			return pick("ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_520_ci", "")
		},
	}).ParseFS(files, name)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := parsed.Execute(&text, nil); err != nil {
		return nil, err
	}
	// A checkout on Windows may end its lines with CRLF.
	statements := strings.Split(strings.ReplaceAll(text.String(), "\r\n", "\n"), ";\n")
	return slices.DeleteFunc(statements, func(s string) bool { return strings.TrimSpace(s) == "" }), nil
}
