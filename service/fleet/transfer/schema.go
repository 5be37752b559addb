package transfer

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"odograph/migrations"
	"odograph/service/store"
)

// table is what the schema says of one. The names are quoted.
type table struct {
	name         string // bare
	columns, key []string
}

func quote(name string) string { return "`" + name + "`" }

// tablesOf lists the tables that the migrations create, by name. Another program's are left alone.
func tablesOf(ctx context.Context, db *store.DB) (tables []table, err error) {
	ours, err := migrations.Tables()
	if err != nil {
		return nil, err
	}
	query := `SELECT t.name, c.name, c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' ORDER BY t.name, c.pk, c.cid`
	if db.MySQL {
		query = `SELECT c.table_name, c.column_name, k.ordinal_position IS NOT NULL FROM information_schema.columns c
			LEFT JOIN information_schema.key_column_usage k ON k.table_schema = DATABASE() AND k.constraint_name = 'PRIMARY'
				AND k.table_name = c.table_name AND k.column_name = c.column_name
			WHERE c.table_schema = DATABASE() ORDER BY c.table_name, k.ordinal_position, c.ordinal_position`
	}
	var name, column string
	var inKey bool
	err = db.EachRow(ctx, query, nil, []any{&name, &column, &inKey}, func() error {
		if !slices.Contains(ours, name) {
			return nil
		}
		if len(tables) == 0 || tables[len(tables)-1].name != name {
			tables = append(tables, table{name: name})
		}
		t := &tables[len(tables)-1]
		if t.columns = append(t.columns, quote(column)); inKey {
			t.key = append(t.key, quote(column))
		}
		return nil
	})
	return tables, err
}

// rows is the FROM clause of the rows that are copied.
func (t table) rows() string {
	if t.name == "constants" {
		return "FROM constants WHERE name NOT LIKE '" + notePrefix + "%'"
	}
	return "FROM " + quote(t.name)
}

// selectAfter reads all rows but the first few, always in the same order.
func (t table) selectAfter(skipped int64) string {
	order := t.key
	if len(order) == 0 {
		order = t.columns
	}
	return "SELECT " + strings.Join(t.columns, ",") + " " + t.rows() + " ORDER BY " + strings.Join(order, ",") +
		" LIMIT 9223372036854775807 OFFSET " + strconv.FormatInt(skipped, 10)
}

// insert has no IGNORE, which would let MySQL cut a value short or drop a row.
func (t table) insert(rows int) string {
	row := "(?" + strings.Repeat(",?", len(t.columns)-1) + ")"
	return "INSERT INTO " + quote(t.name) + " (" + strings.Join(t.columns, ",") + ") VALUES " + row + strings.Repeat(","+row, rows-1)
}

var autoIncrement = regexp.MustCompile(`\n\) .*\bAUTO_INCREMENT=(\d+)`)

// nextID returns the id that the table would give next, or 0 if it has given none.
func (t table) nextID(ctx context.Context, db *store.DB) (next int64, err error) {
	if !db.MySQL {
		err = db.Query(ctx).Raw("SELECT seq + 1 FROM sqlite_sequence WHERE name = ?", t.name).Scan(&next).Error
		return next, err
	}
	// MySQL's information_schema gives a figure that may be a day old.
	var name, definition string
	err = db.SQL.QueryRowContext(ctx, "SHOW CREATE TABLE "+quote(t.name)).Scan(&name, &definition)
	if found := autoIncrement.FindStringSubmatch(definition); found != nil {
		return strconv.ParseInt(found[1], 10, 64)
	}
	return 0, err
}
