package catalog

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/store/clickhouse"
)

// Scope says what an API key may do.
type Scope string

// A write key ships in web pages, so it must never be able to read.
const (
	ReadScope  Scope = "read"
	WriteScope Scope = "write"
)

// APIKey describes a key. The key itself is shown once and not kept.
type APIKey struct {
	// ID is the key's beginning, by which people recognise it.
	ID      string    `json:"id"`
	Hash    string    `json:"hash"`
	Project string    `json:"project"`
	Scope   Scope     `json:"scope"`
	Label   string    `json:"label"`
	Created time.Time `json:"created"`
}

const keyIDLength = 12

func keyRecords(db *clickhouse.Database) Records[APIKey] { return RecordsOf[APIKey](db, "key") }

// Keys are the API keys of one project.
type Keys struct {
	records Records[APIKey]
	project string
}

// KeysOf returns a project's keys.
func KeysOf(db *clickhouse.Database, project string) Keys { return Keys{keyRecords(db), project} }

// hashKey needs no salt or stretching, because keys are long and random.
func hashKey(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Create returns a new key for the project.
func (k Keys) Create(ctx context.Context, scope Scope, label string) (secret string, err error) {
	if scope != ReadScope && scope != WriteScope {
		return "", fmt.Errorf("the scope %q is not read or write", scope)
	}
	secret = "ff" + string(scope[0]) + "_" + strings.ToLower(rand.Text()+rand.Text()[:8])
	key := APIKey{
		ID: secret[:keyIDLength], Hash: hashKey(secret), Project: k.project,
		Scope: scope, Label: label, Created: time.Now().UTC(),
	}
	return secret, k.records.Put(ctx, k.project+"/"+key.ID, key)
}

// List returns the project's keys, oldest first.
func (k Keys) List(ctx context.Context) ([]APIKey, error) {
	keys, err := k.records.List(ctx, k.project+"/")
	slices.SortFunc(keys, func(a, b APIKey) int { return a.Created.Compare(b.Created) })
	return keys, err
}

// Revoke ends a key, given whole or by its ID, or returns ErrNotFound.
func (k Keys) Revoke(ctx context.Context, id string) error {
	name := k.project + "/" + id[:min(len(id), keyIDLength)]
	if _, err := k.records.Get(ctx, name); err != nil {
		return err
	}
	return k.records.Delete(ctx, name)
}
