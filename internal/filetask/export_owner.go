package filetask

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/schedulerd/internal/sqldb"
)

var ownerParam = regexp.MustCompile(`:` + fieldUserID + `[\pL\p{Nd}_]*`)

// exactOwner makes :user_id compare as bytes. A column's usual collation would give alice's rows to ALICE.
func exactOwner(dialect sqldb.Dialect, text string) string {
	const param = ":" + fieldUserID
	exact := dialect.Pick("CONVERT("+param+" USING utf8mb4) /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */", param+" COLLATE BINARY")
	paramsBefore := func(end int) int {
		_, names, _ := sqldb.BindNamed(dialect, text[:end]) // a quote that is still open gives none
		return len(names)
	}
	for _, at := range slices.Backward(ownerParam.FindAllStringIndex(text, -1)) {
		if text[at[0]:at[1]] == param && paramsBefore(at[1]) > paramsBefore(at[0]) {
			text = text[:at[0]] + "(" + exact + ")" + text[at[1]:]
		}
	}
	return text
}

// checkOwnerStayedText fails an export whose query has just compared its owner with a number.
// MySQL takes 7x for 7 and any name for 0, and says so only in a warning.
func checkOwnerStayedText(ctx context.Context, conn *sql.Conn, owner string) error {
	const truncatedValue, longestQuote = 1292, 40
	quoted := owner[:min(len(owner), longestQuote)]
	if end := strings.IndexFunc(quoted, func(r rune) bool { return r < ' ' || r > '~' }); end >= 0 {
		quoted = quoted[:end] // the server spells the rest in its own way
	} else if quoted == owner {
		quoted += "'"
	}
	_, err := sqldb.Collect(ctx, conn, func(row sqldb.Row) (code int, err error) {
		var level, message string
		if err = row.Scan(&level, &code, &message); code == truncatedValue && strings.Contains(message, " value: '"+quoted) {
			err = fmt.Errorf("the query compares :user_id with a number, and %q is none, so it could match another user's rows", owner)
		}
		return code, err
	}, "SHOW WARNINGS")
	return err
}
