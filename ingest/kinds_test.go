package ingest_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A kind is a column type, with a way to make up its values.
type kind struct {
	mysql, sqlite string // as declared; "" if SQLite has nothing like it
	// read, if set, is how the servers and SQLite are asked for the value.
	read [2]string
	// make gives a value as a file might spell it, and as it must read back.
	make func(r *rand.Rand) (spelt, stored string)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func awkwardText(r *rand.Rand) string {
	text := "x"
	for range r.IntN(6) {
		text += oneOf(r, `\`, `\N`, "\t", "\n", "'", `"`, ",", "?", "東", "😀", "é", "NULL", " ", "%", "\x1a")
	}
	return text + oneOf(r, "y", `\`, "'")
}

func same(text string) (string, string) { return text, text }

func moment(r *rand.Rand) time.Time {
	return time.Date(1980+r.IntN(55), 1, r.IntN(365), r.IntN(24), r.IntN(60), r.IntN(60), 0, shanghai)
}

func spellMoment(r *rand.Rand, t time.Time) string {
	return t.Format(oneOf(r, "2006/1/2 15:04:05", "2006-01-02T15:04:05", "20060102150405", "2006年1月2日 15:04:05"))
}

func asHex(text string) (string, string) {
	return text, strings.ToUpper(hex.EncodeToString([]byte(text)))
}

var hexRead = [2]string{"NULLIF(HEX(%s), '')", "NULLIF(HEX(%s), '')"}

var kinds = []kind{
	{mysql: "VARCHAR(40)", sqlite: "VARCHAR(40)", make: func(r *rand.Rand) (string, string) { return same(awkwardText(r)) }},
	{mysql: "CHAR(40)", sqlite: "CHAR(40)", make: func(r *rand.Rand) (string, string) { return same(fmt.Sprintf("%05d", r.IntN(1000))) }},
	{mysql: "TEXT", sqlite: "TEXT", make: func(r *rand.Rand) (string, string) { return same(strings.Repeat(awkwardText(r), 1+r.IntN(60))) }},
	{mysql: "VARCHAR(9) CHARSET gbk", make: func(r *rand.Rand) (string, string) { return same(oneOf(r, "東", "珅|", `乗\`)) }},
	{mysql: "VARBINARY(40)", sqlite: "BLOB", read: hexRead, make: func(r *rand.Rand) (string, string) { return asHex(awkwardText(r)) }},
	{mysql: "BINARY(3)", read: hexRead, make: func(r *rand.Rand) (string, string) {
		text, stored := asHex(oneOf(r, "ab", "é"))
		return text, stored + "00"
	}},
	{mysql: "INT", sqlite: "INT", make: func(r *rand.Rand) (string, string) {
		n := r.IntN(1000)
		return fmt.Sprintf(oneOf(r, "-1,%03d", "-1%03d.0", "-01%03d"), n), strconv.Itoa(-1000 - n)
	}},
	{mysql: "BIGINT", sqlite: "BIGINT", make: func(r *rand.Rand) (string, string) {
		return same(strconv.FormatInt(oneOf(r, math.MinInt64, math.MaxInt64, r.Int64(), 0), 10))
	}},
	{mysql: "BIGINT UNSIGNED", make: func(r *rand.Rand) (string, string) { return same(strconv.FormatUint(oneOf(r, r.Uint64(), 1), 10)) }},
	{mysql: "INT(6) ZEROFILL", read: [2]string{"%s + 0"}, make: func(r *rand.Rand) (string, string) { return same(strconv.Itoa(r.IntN(99))) }},
	{mysql: "BOOLEAN", sqlite: "BOOLEAN", make: func(r *rand.Rand) (string, string) {
		i := r.IntN(2)
		return []string{"false", "TRUE"}[i], strconv.Itoa(i)
	}},
	{mysql: "BIT(64)", read: [2]string{"%s + 0"}, make: func(r *rand.Rand) (string, string) { return same(strconv.FormatUint(oneOf(r, r.Uint64(), 1, 0), 10)) }},
	{mysql: "DECIMAL(12,6)", sqlite: "DECIMAL(12,6)", read: [2]string{"", "iif(%[1]s IS NULL, NULL, printf('%%.6f', %[1]s))"}, make: func(r *rand.Rand) (string, string) {
		n := r.IntN(999)
		return fmt.Sprintf(oneOf(r, "%d.5", "+%d.50000000", "%d.4999996"), n), fmt.Sprintf("%d.500000", n)
	}},
	{mysql: "DECIMAL(8,2) ZEROFILL", read: [2]string{"%s + 0"}, make: func(r *rand.Rand) (string, string) { return same(fmt.Sprintf("%d.25", r.IntN(99))) }},
	{mysql: "DECIMAL(65,30)", make: func(r *rand.Rand) (string, string) {
		return same(fmt.Sprintf("%d.%030d", r.Uint64(), r.Uint64()))
	}},
	{mysql: "DOUBLE", sqlite: "REAL", make: func(r *rand.Rand) (string, string) {
		n := r.NormFloat64() * math.Pow10(oneOf(r, 0, 5, r.IntN(600)-300))
		return strconv.FormatFloat(n, 'E', -1, 64), strconv.FormatFloat(n, 'g', -1, 64)
	}},
	{mysql: "FLOAT", read: [2]string{"CAST(%s AS DOUBLE)"}, make: func(r *rand.Rand) (string, string) {
		n := float64(oneOf(r, r.Float32()*1e4, 3.4e38, 0.1))
		return strconv.FormatFloat(n, 'e', -1, 32), strconv.FormatFloat(n, 'g', -1, 64)
	}},
	{mysql: "FLOAT(9,3)", read: [2]string{"CAST(%s AS CHAR)"}, make: func(r *rand.Rand) (string, string) {
		return same(fmt.Sprintf("%d.%03d", r.IntN(999), r.IntN(999)))
	}},
	{mysql: "DOUBLE(12,4)", read: [2]string{"CAST(%s AS CHAR)"}, make: func(r *rand.Rand) (string, string) {
		return same(fmt.Sprintf("%d.%04d", r.IntN(999), r.IntN(9999)))
	}},
	{mysql: "DATE", sqlite: "DATE", read: [2]string{"", "+%s"}, make: func(r *rand.Rand) (string, string) {
		t := moment(r)
		return t.Format(oneOf(r, "2006/1/2", "20060102", "2006年1月2日")), t.Format(time.DateOnly)
	}},
	{mysql: "DATETIME", sqlite: "DATETIME", read: [2]string{"", "+%s"}, make: func(r *rand.Rand) (string, string) {
		t := moment(r)
		return spellMoment(r, t), t.Format(time.DateTime)
	}},
	{mysql: "DATETIME(3)", sqlite: "DATETIME(3)", read: [2]string{"", "+%s"}, make: func(r *rand.Rand) (string, string) {
		t := moment(r).Format(time.DateTime)
		return t + ".5", t + ".500"
	}},
	{mysql: "DATETIME", make: func(r *rand.Rand) (string, string) { // MySQL would round this, and MariaDB cut it
		t := moment(r)
		return t.Format(time.DateTime) + ".7", t.Add(time.Second).Format(time.DateTime)
	}},
	{mysql: "TIMESTAMP NULL", read: [2]string{"UNIX_TIMESTAMP(%s)"}, make: func(r *rand.Rand) (string, string) {
		t := moment(r)
		return spellMoment(r, t), strconv.FormatInt(t.Unix(), 10)
	}},
	{mysql: "TIMESTAMP(3) NULL", read: [2]string{"UNIX_TIMESTAMP(%s)"}, make: func(r *rand.Rand) (string, string) {
		t := moment(r)
		return t.Format(time.DateTime) + ".25", fmt.Sprintf("%d.250", t.Unix())
	}},
	{mysql: "TIME", sqlite: "TIME", read: [2]string{"", "+%s"}, make: func(r *rand.Rand) (string, string) {
		hour := r.IntN(24)
		return fmt.Sprintf("%d:05", hour), fmt.Sprintf("%02d:05:00", hour)
	}},
	{mysql: "YEAR", make: func(r *rand.Rand) (string, string) { return same(strconv.Itoa(1901 + r.IntN(200))) }},
	{mysql: "ENUM('2', '1', 'It''s', '是')", make: func(r *rand.Rand) (string, string) {
		member := oneOf(r, "2", "1", "It's", "是")
		return strings.ToLower(member), member
	}},
	{mysql: "SET('b', 'a', 'c')", make: func(r *rand.Rand) (string, string) {
		i := r.IntN(2)
		return []string{"a,B", "c"}[i], []string{"b,a", "c"}[i]
	}},
	{mysql: "JSON", sqlite: "JSON", read: [2]string{"JSON_VALUE(%s, '$.a')", "%s ->> 'a'"}, make: func(r *rand.Rand) (string, string) {
		n := r.IntN(99)
		return fmt.Sprintf(`{"zz": [1.50, 1e2, "\u6771\n"],  "a":%d}`, n), strconv.Itoa(n)
	}},
}
