package org

import (
	"context"
	"errors"
	"io"
	"reflect"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/sheet"
	"odograph/service/store"
)

// MaxImportBytes is the largest file of users that is taken.
const MaxImportBytes = 4 << 20

// maxImportRows keeps an import within a request: each password takes 30 ms to hash.
const maxImportRows = 2000

var (
	errRepeated = model.Invalid("repeated_username", "%q is also in row %d", "%q 与第 %d 行重复").At("username")
	errUndo     = errors.New("undo the import")
)

// ImportResult says what an import did. With any error it did nothing.
type ImportResult struct {
	Created        int           `json:"created"`
	Updated        int           `json:"updated"`
	Unchanged      int           `json:"unchanged"`
	Errors         []ImportError `json:"errors"`
	IgnoredColumns []string      `json:"ignoredColumns"`
}

// ImportError is the first fault of one row.
type ImportError struct {
	Row     int    `json:"row"`
	Column  string `json:"column,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

type userFile struct {
	reader *sheet.Reader
	rows   []sheet.Row
	hashes map[int]string // of passwords, by row; nil in the trial
}

// ImportUsers creates and updates users from a CSV or XLSX file, under the rules of doing so one by one.
func (s *Service) ImportUsers(ctx context.Context, upload io.Reader, encoding string) (ImportResult, error) {
	reader, err := sheet.NewReader(upload, sheet.Options{Columns: userColumns, Encoding: encoding, MaxRows: maxImportRows})
	if err != nil {
		return ImportResult{}, err
	}
	defer reader.Close()
	file := userFile{reader: reader}
	for row, err := reader.Next(); !errors.Is(err, io.EOF); row, err = reader.Next() {
		if err != nil {
			return ImportResult{}, err
		}
		file.rows = append(file.rows, row)
	}
	// A trial comes first, so that a file with a fault costs no hashing. Its audit entries go to a copy of the request.
	if result, err := s.runImport(model.WithRequest(ctx, new(*model.RequestOf(ctx))), file); err != nil || len(result.Errors) > 0 {
		return result, err
	}
	file.hashes = map[int]string{}
	for _, row := range file.rows {
		if password := row.Text("password"); password != "" {
			if file.hashes[row.Line], err = s.auth.HashPassword(ctx, password); err != nil {
				return ImportResult{}, err
			}
		}
	}
	return s.runImport(ctx, file)
}

func (s *Service) runImport(ctx context.Context, file userFile) (ImportResult, error) {
	result := ImportResult{Errors: []ImportError{}, IgnoredColumns: append([]string{}, file.reader.Unknown()...)}
	err := s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		names, err := readNames(tx, a, file.rows)
		if err != nil {
			return err
		}
		for _, row := range file.rows {
			err := s.importRow(ctx, tx, a, names, row, file.hashes, &result)
			if refusal, known := errors.AsType[*model.Error](err); known {
				result.Errors = append(result.Errors, ImportError{
					Row: row.Line, Column: file.reader.Title(columnOf(refusal.Field)), Code: refusal.Code, Message: refusal.Message(model.RequestOf(ctx).Language),
				})
			} else if err != nil {
				return err
			}
		}
		if err := a.KeepAdministrator(tx); err != nil || len(result.Errors) == 0 && file.hashes != nil {
			return err
		}
		return errUndo
	})
	if errors.Is(err, errUndo) {
		result.Created, result.Updated, result.Unchanged, model.RequestOf(ctx).Changes, err = 0, 0, 0, nil, nil
	}
	return result, err
}

func (s *Service) importRow(ctx context.Context, tx *store.Tx, a *auth.Authority, names *names, row sheet.Row, hashes map[int]string, result *ImportResult) error {
	username := model.NormalUsername(row.Text("username"))
	if earlier, repeated := names.seen[username]; repeated && username != "" {
		return errRepeated.With(username, earlier)
	}
	names.seen[username] = row.Line
	before, exists := names.users[username]
	user, permission := before, "user:edit"
	if !exists {
		user, permission = newUser(ctx), "user:add"
	}
	switch {
	case !model.CallerOf(ctx).Can(permission):
		return model.ErrForbidden.With(permission)
	case exists && !a.Reaches(permission, before.DeptID):
		return errUsernameTaken.With(username)
	}
	user.Username = username
	if err := names.fill(&user, row, a, permission); err != nil {
		return err
	}
	if password := row.Text("password"); password != "" {
		if err := auth.CheckNewPassword(password); err != nil {
			return err
		}
		if user.PasswordHash = hashes[row.Line]; hashes == nil {
			user.PasswordHash = "trial"
		}
	}
	if err := s.tidyUser(&user); err != nil {
		return err
	}
	switch {
	case !exists:
		result.Created++
	case reflect.DeepEqual(user, before):
		result.Unchanged++
		return nil
	default:
		result.Updated++
	}
	if err := a.MayManage(before); err != nil {
		return err
	}
	return s.saveUser(ctx, tx, a, before, &user)
}
