package middleware

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"odograph/model"
	"odograph/service/store"
)

// MaxIdempotencyKey is the most bytes that an Idempotency-Key may have.
const MaxIdempotencyKey = 200

var (
	errKeyTooLong = model.Invalid("idempotency_key_too_long", "an Idempotency-Key has at most %d bytes", "Idempotency-Key 最长 %d 字节").With(MaxIdempotencyKey)
	errKeyReused  = model.Invalid("idempotency_key_reused", "this Idempotency-Key was used for a different request; use a new one", "该 Idempotency-Key 已用于其他请求")
	errKeyPending = model.Conflict("idempotency_key_pending",
		"the first request with this Idempotency-Key has not been answered; try again, and if this lasts, look whether it took effect",
		"使用该 Idempotency-Key 的请求尚未完成，请稍后重试").After(time.Second)
	errReplyLost = model.Conflict("idempotency_reply_lost",
		"the first request with this Idempotency-Key changed something and then failed; look at its result before you send it under a new key",
		"使用该 Idempotency-Key 的请求已写入数据但随后失败，请先确认其结果，再换用新的 Key")
)

// idempotent runs a write once for each Idempotency-Key, and answers a repeat with the first reply,
// less its secrets. A write that was refused, or failed before it changed anything, leaves its key free.
func (g *Guards) idempotent(c *gin.Context) {
	key := c.GetHeader("Idempotency-Key")
	if key == "" {
		return
	}
	if len(key) > MaxIdempotencyKey {
		Abort(c, errKeyTooLong)
		return
	}
	// The write outlives its client. Cut short after its commit, it would pass for failed, and the retry would repeat it.
	ctx := context.WithoutCancel(c.Request.Context())
	c.Request = c.Request.WithContext(ctx)
	sum := sha256.Sum256([]byte(CallerKey(model.RequestOf(ctx)) + " " + key))
	id := hex.EncodeToString(sum[:])
	// The key itself is never stored, so a password in the body cannot be guessed from the fingerprint.
	fingerprint := hmac.New(sha256.New, []byte(key))
	fingerprint.Write([]byte(c.Request.Method + " " + c.Request.URL.RequestURI() + "\n"))
	c.Request.Body = io.NopCloser(io.TeeReader(c.Request.Body, fingerprint))

	earlier, err := g.db.BeginAttempt(ctx, id)
	switch {
	case err != nil:
		Abort(c, err)
	case earlier != nil:
		replay(c, earlier, fingerprint)
	default:
		_ = g.attempt(c, id, fingerprint) // the key then stays pending, which never repeats a write
	}
}

// attempt runs the write, and stores what came of it.
func (g *Guards) attempt(c *gin.Context, id string, fingerprint hash.Hash) error {
	ctx, recorder := c.Request.Context(), &replyRecorder{ResponseWriter: c.Writer}
	c.Writer, c.Request = recorder, c.Request.WithContext(store.WithAttempt(ctx, id))
	c.Next()
	c.Request = c.Request.WithContext(ctx)
	switch status := c.Writer.Status(); {
	case status >= http.StatusInternalServerError:
		return g.db.FailAttempt(ctx, id)
	case status >= http.StatusBadRequest:
		return g.db.DropAttempt(ctx, id)
	default:
		return g.db.FinishAttempt(ctx, store.Attempt{ID: id, Fingerprint: finish(c, fingerprint), Status: status, Reply: withoutSecrets(recorder.body.Bytes())})
	}
}

func replay(c *gin.Context, earlier *store.Attempt, fingerprint hash.Hash) {
	switch {
	case earlier.Pending():
		Abort(c, errKeyPending)
	case earlier.ReplyLost():
		Abort(c, errReplyLost)
	case earlier.Fingerprint != finish(c, fingerprint):
		Abort(c, errKeyReused)
	default:
		c.Header("Idempotency-Replayed", "true")
		c.Data(earlier.Status, "application/json", earlier.Reply)
		c.Abort()
	}
}

// finish reads what is left of the body into the fingerprint.
func finish(c *gin.Context, fingerprint hash.Hash) string {
	_, _ = io.Copy(io.Discard, c.Request.Body)
	return hex.EncodeToString(fingerprint.Sum(nil))
}

// replyRecorder keeps a copy of a JSON reply.
type replyRecorder struct {
	gin.ResponseWriter
	body bytes.Buffer
}

func (r *replyRecorder) Write(p []byte) (int, error) {
	if r.Header().Get("Content-Type") == "application/json" {
		r.body.Write(p)
	}
	return r.ResponseWriter.Write(p)
}

func (r *replyRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func withoutSecrets(reply []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	dropSecrets(value)
	stored, encodeErr := json.Marshal(value)
	if errors.Join(err, encodeErr) != nil {
		return nil
	}
	return stored
}

func dropSecrets(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropSecrets(item)
		}
	case map[string]any:
		for name, field := range value {
			if _, isText := field.(string); isText && model.IsSecretField(name) {
				delete(value, name)
			}
			dropSecrets(field)
		}
	}
}
