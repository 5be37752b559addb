package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"odograph/model"
)

// Argon2id at OWASP's recommended cost. A stored hash names its own, so these may rise later.
const (
	hashMemoryKiB = 19 * 1024
	hashPasses    = 2
	saltSize      = 16
	hashSize      = 32

	minPasswordLength = 8
	maxPasswordLength = 128
)

var errPasswordLength = model.Invalid("password_length", "a password has %d to %d characters", "密码长度须为 %d 到 %d 个字符")

// CheckNewPassword refuses a password that is too short or too long.
func CheckNewPassword(password string) error {
	if n := utf8.RuneCountInString(password); n < minPasswordLength || n > maxPasswordLength {
		return errPasswordLength.With(minPasswordLength, maxPasswordLength).At("password")
	}
	return nil
}

// NewPassword makes a random one.
func NewPassword() string { return strings.ToLower(rand.Text()[:20]) }

// HashPassword checks a new password and returns what is stored of it. It takes about 30 ms, so call it before a transaction.
func (s *Service) HashPassword(ctx context.Context, password string) (hash string, err error) {
	if err := CheckNewPassword(password); err != nil {
		return "", err
	}
	err = s.whileHashing(ctx, func() error {
		salt := make([]byte, saltSize)
		_, _ = rand.Read(salt)
		hash = encodeHash(salt, argon2.IDKey([]byte(password), salt, hashPasses, hashMemoryKiB, 1, hashSize))
		return nil
	})
	return hash, err
}

func (s *Service) whileHashing(ctx context.Context, work func() error) error {
	select {
	case s.hashing <- struct{}{}:
		defer func() { <-s.hashing }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func encodeHash(salt, hash []byte) string {
	return fmt.Sprintf("$argon2id$v=19$m=%d,t=%d,p=1$%s$%s", hashMemoryKiB, hashPasses,
		base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(hash))
}

func passwordMatches(encoded, password string) bool {
	var memory, passes uint32
	var rest string
	if _, err := fmt.Sscanf(encoded, "$argon2id$v=19$m=%d,t=%d,p=1$%s", &memory, &passes, &rest); err != nil {
		return false
	}
	saltText, want, _ := strings.Cut(rest, "$")
	salt, err := base64.RawStdEncoding.DecodeString(saltText)
	if err != nil {
		return false
	}
	got := base64.RawStdEncoding.EncodeToString(argon2.IDKey([]byte(password), salt, passes, memory, 1, hashSize))
	return subtle.ConstantTimeCompare([]byte(got), []byte(want)) == 1
}
