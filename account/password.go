package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"
)

// hashPrefix states the costs in the PHC format, so that a later version can tell older hashes apart.
var hashPrefix = fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=1$", argon2.Version, hashKiB, hashPasses)

const (
	hashKiB    = 19 * 1024
	hashPasses = 2
)

// hashing keeps a flood of sign-ins from taking the memory and the cores.
var hashing = semaphore.NewWeighted(2)

func hashWithSalt(ctx context.Context, password string, salt []byte) (string, error) {
	if err := hashing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer hashing.Release(1)
	// Keyboards differ in how they compose the same letter.
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, hashPasses, hashKiB, 1, 32)
	return hashPrefix + base64.RawStdEncoding.EncodeToString(salt) + "$" +
		base64.RawStdEncoding.EncodeToString(key), nil
}

func hashNewPassword(ctx context.Context, password string) (string, error) {
	switch length := utf8.RuneCountInString(password); {
	case length < 10:
		return "", ErrShortPassword
	case length > 256:
		return "", ErrLongPassword
	}
	return hashWithSalt(ctx, password, []byte(rand.Text()))
}

// passwordMatches takes as long for an empty hash, which nothing matches.
func passwordMatches(ctx context.Context, hash, password string) (bool, error) {
	encoded, _, _ := strings.Cut(strings.TrimPrefix(hash, hashPrefix), "$")
	salt, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return false, err
	}
	again, err := hashWithSalt(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(again), []byte(hash)) == 1, err
}
