package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/schedulerd/registry"
)

type coupon struct {
	Key     string      `json:"idempotency_key"`
	Phone   string      `json:"phone"   column:"手机号,required"`
	Amount  json.Number `json:"amount"  column:"金额"`
	Expires time.Time   `json:"expires" column:"有效期,date"`
}

// sendCoupons feeds a slow service, 200 rows every 12 seconds. The service ignores a key
// that it has seen, so a batch that a crash left in doubt can be sent again.
func sendCoupons(url string) *registry.Import {
	return registry.DefineImport("coupons", registry.ImportHandler[coupon]{
		Description: "Send coupons to members",
		Pace:        registry.Pace{BatchSize: 200, BatchPause: 12 * time.Second, MaxRows: 50_000},
		Repeatable:  true,
		Execute: func(ctx context.Context, task *registry.Task, batch *registry.Batch[coupon]) error {
			for i, line := range batch.Lines {
				batch.Rows[i].Key = fmt.Sprintf("%s/%d", task.TaskID, line)
			}
			return post(ctx, url, batch.Rows)
		},
	})
}

func post(ctx context.Context, url string, coupons []coupon) error {
	body, err := json.Marshal(coupons)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body)) //nolint:gosec // the operator's own URL
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: time.Minute}).Do(request) //nolint:gosec // as above
	if err != nil {
		return fmt.Errorf("coupon service: %w", errors.Unwrap(err)) // without the URL, which may hold a token
	}
	if response.StatusCode != http.StatusOK {
		err = errors.New("coupon service: " + response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
