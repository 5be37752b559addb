package vehicle

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/sheet"
	"odograph/service/store"
)

const secretsKeptFor = 24 * time.Hour

var errNoSecrets = model.NotFound("secrets_gone",
	"there are no secrets for this token: they were downloaded already, or are over a day old. To get new ones, import the file again with regenerateSecrets=true",
	"该令牌没有可下载的密钥：已下载过，或已超过一天。如需新密钥，请带 regenerateSecrets=true 重新导入")

// deriveSecret makes an import's secrets from its random token, which only its caller keeps.
// So they can be downloaded from any node, and yet nothing that is stored gives them away.
func deriveSecret(token, vin string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(vin))
	return base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26]
}

func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Secrets returns the secrets that one of the caller's imports generated, and that are still in use.
// It works once, unless the download breaks off.
func (im *Importer) Secrets(ctx context.Context, id int64, token string) (Table, error) {
	result, err := im.own(ctx, id)
	if err != nil {
		return Table{}, err
	}
	if result.State != importDone || im.now().Sub(*result.FinishedAt) > secretsKeptFor {
		return Table{}, errNoSecrets
	}
	if err := im.swapToken(ctx, id, hashToken(token), ""); err != nil {
		return Table{}, err
	}
	return Table{[]string{"vin", "secret"}, func(w *sheet.Writer) error {
		err := im.writeSecrets(ctx, w, result.Version, token)
		if err != nil {
			return errors.Join(err, im.swapToken(context.WithoutCancel(ctx), id, "", hashToken(token)))
		}
		return nil
	}}, nil
}

func (im *Importer) swapToken(ctx context.Context, id int64, from, to string) error {
	return im.db.Tx(ctx, func(tx *store.Tx) error {
		swap := tx.Model(&Import{}).Where("id = ? AND token_hash = ?", id, from).Update("token_hash", to)
		if swap.Error == nil && swap.RowsAffected == 0 {
			return errNoSecrets
		}
		return swap.Error
	})
}

func (im *Importer) writeSecrets(ctx context.Context, w *sheet.Writer, version int64, token string) error {
	listed, err := im.directory.current(ctx)
	if err != nil {
		return err
	}
	scope := model.ScopeOf(ctx, PermAdd).Union(model.ScopeOf(ctx, PermEdit))
	var ids []uint32
	for e := range listed.all() {
		if e.version >= version && scope.Has(e.group.Value().dept) {
			ids = append(ids, e.id)
		}
	}
	for chunk := range slices.Chunk(ids, MaxBatch) {
		var profiles []model.Profile
		err := im.db.Query(ctx).Table("vehicles").Select("vin, secret_hash").Where("id IN ?", chunk).Order("id").Find(&profiles).Error
		for _, profile := range profiles {
			if secret := deriveSecret(token, profile.VIN); err == nil && profile.SecretMatches(secret) {
				err = w.Write([]any{profile.VIN, secret})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
