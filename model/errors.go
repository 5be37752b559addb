// Package model holds what every layer speaks of: entities, reports, settings, errors,
// what an operation declares, and the caller with its resolved scope. It does no I/O.
package model

import (
	"errors"
	"fmt"
	"time"
)

// Language is a language that messages are written in.
type Language uint8

// The languages of the console and of server messages.
const (
	English Language = iota
	Chinese
)

// Kind says whose fault an error is. The HTTP layer maps it to a status.
type Kind uint8

// The kinds of error.
const (
	KindInternal Kind = iota
	KindMalformed
	KindInvalid
	KindUnauthorized
	KindForbidden
	KindNotFound
	KindConflict
	KindTooLarge
	KindTooMany
	KindUnavailable
	KindWrongMethod
)

// Error is a failure that may be shown to a caller: a stable code and a message in each
// language. Declare one as a variable beside its use; its methods return copies.
type Error struct {
	Kind       Kind
	Code       string
	Field      string        // the input field at fault, if one is
	RetryAfter time.Duration // zero if waiting does not help
	Parts      []*Error      // one for each field, when several are at fault

	formats [2]string
	args    []any
	cause   error // logged, never shown
}

// Errors that any part of the product may return.
var (
	ErrNotFound  = NotFound("not_found", "there is no such record", "记录不存在")
	ErrForbidden = Forbidden("forbidden", "this needs the permission %s", "此操作需要 %s 权限")
	ErrDuplicate = Conflict("duplicate", "a record with this name or key already exists", "已存在同名或同键的记录")
	ErrInUse     = Conflict("in_use", "the record refers to a missing one, or others still refer to it", "记录引用的数据不存在，或仍被其他记录引用")
	ErrInternal  = declare(KindInternal, "internal",
		"the server failed; its error log has the cause under this request id", "服务器出错，可凭请求编号在错误日志中查看原因")
	ErrWrongMethod  = declare(KindWrongMethod, "wrong_method", "this path does not take %s; the Allow header lists what it takes", "该路径不支持 %s 方法")
	ErrDatabaseDown = Unavailable("database_down", "the database cannot be reached, or is read-only; try again shortly", "数据库无法连接或处于只读状态，请稍后重试")
)

func declare(kind Kind, code, en, zh string) *Error {
	return &Error{Kind: kind, Code: code, formats: [2]string{English: en, Chinese: zh}}
}

// Malformed declares an error for input that cannot be parsed. Both messages are format strings for [Error.With].
func Malformed(code, en, zh string) *Error { return declare(KindMalformed, code, en, zh) }

// Invalid declares an error for input that parses but is not acceptable.
func Invalid(code, en, zh string) *Error { return declare(KindInvalid, code, en, zh) }

// Unauthorized declares an error for a caller who is not signed in.
func Unauthorized(code, en, zh string) *Error { return declare(KindUnauthorized, code, en, zh) }

// Forbidden declares an error for a caller who lacks a right.
func Forbidden(code, en, zh string) *Error { return declare(KindForbidden, code, en, zh) }

// NotFound declares an error for what does not exist, or lies outside the caller's scope.
func NotFound(code, en, zh string) *Error { return declare(KindNotFound, code, en, zh) }

// Conflict declares an error for a request that the present state does not allow.
func Conflict(code, en, zh string) *Error { return declare(KindConflict, code, en, zh) }

// TooLarge declares an error for input past a size limit.
func TooLarge(code, en, zh string) *Error { return declare(KindTooLarge, code, en, zh) }

// TooMany declares an error for a caller past a rate limit.
func TooMany(code, en, zh string) *Error { return declare(KindTooMany, code, en, zh) }

// Unavailable declares an error for a store or service that is down or switched off.
func Unavailable(code, en, zh string) *Error { return declare(KindUnavailable, code, en, zh) }

// With supplies the values for the message's verbs. A value that is an *Error is shown in the same language.
func (e Error) With(args ...any) *Error { e.args = args; return &e }

// At names the input field at fault.
func (e Error) At(field string) *Error { e.Field = field; return &e }

// After says when trying again may succeed.
func (e Error) After(wait time.Duration) *Error { e.RetryAfter = wait; return &e }

// Because attaches an inner error for the log.
func (e Error) Because(cause error) *Error { e.cause = cause; return &e }

// Message is the text for the caller.
func (e *Error) Message(language Language) string {
	args := make([]any, len(e.args))
	for i, arg := range e.args {
		args[i] = arg
		if inner, ok := arg.(*Error); ok {
			args[i] = inner.Message(language)
		}
	}
	return fmt.Sprintf(e.formats[language], args...)
}

func (e *Error) Error() string {
	if e.cause != nil {
		return e.Message(English) + ": " + e.cause.Error()
	}
	return e.Message(English)
}

func (e *Error) Unwrap() error { return e.cause }

// Is makes every copy of a declared error match it.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// ErrorOf returns the *Error in err's chain, or an internal one that hides err from the caller.
func ErrorOf(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return ErrInternal.Because(err)
}

// IsNotFound tells whether err is of the kind that [NotFound] declares.
func IsNotFound(err error) bool { return err != nil && ErrorOf(err).Kind == KindNotFound }
