package api_test

import (
	"mime"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/schedulerd/internal/web/api"
)

func TestAnyFileNameSurvivesItsHeader(t *testing.T) {
	for _, name := range []string{"plain.csv", "商品 清单（1）.xlsx", `a"; filename="b.exe`, "a\r\nSet-Cookie: b", `50%+1\'.csv`, "𠮷.csv"} {
		w := httptest.NewRecorder()
		api.Attach(w, name, "text/csv")
		header := w.Header().Get("Content-Disposition")
		kind, params, err := mime.ParseMediaType(header)
		if err != nil || kind != "attachment" || params["filename"] != name || strings.ContainsFunc(header, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%q became %s: %v", name, header, err)
		}
	}
}
