package main

import (
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	header = "id,sku,name,city,price,stock,weight,made_on,updated_at,note"
	// kinds tells the C peer what each column is: number, text, day or moment.
	kinds = "ntttnnndmt"
)

// A dataset is a repeatable list of products.
type dataset struct {
	rows     int
	distinct bool // no text occurs twice
	bad      bool // every stock is negative, which a rule forbids
}

func (d dataset) String() string { return fmt.Sprintf("%d-%t-%t", d.rows, d.distinct, d.bad) }

func (d dataset) all() iter.Seq[[]string] {
	words := strings.Fields("东湖 宾馆 不锈钢 保温杯 儿童 纯棉 无线 耳机 家用 折叠 加厚 便携 智能 台灯 有机 绿茶")
	return func(yield func([]string) bool) {
		random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the same data on every run
		word := func() string { return words[random.IntN(len(words))] }
		for id := 1; id <= d.rows; id++ {
			updated := time.Date(2024, 1, 1, 0, 0, random.IntN(90_000_000), 0, time.UTC)
			mark, stock := "", random.IntN(5000)
			if d.distinct {
				mark = fmt.Sprint(" 第", id, "号")
			}
			if d.bad {
				stock = -1 - stock
			}
			row := []string{
				fmt.Sprint(id),
				fmt.Sprintf("SKU-%08d", id),
				fmt.Sprint(word(), word(), word(), " ", random.IntN(1000), mark),
				word() + "市" + mark,
				fmt.Sprintf("%d.%02d", random.IntN(10_000), random.IntN(100)),
				fmt.Sprint(stock),
				fmt.Sprintf("%d.%03d", random.IntN(100), random.IntN(1000)),
				updated.AddDate(0, 0, -random.IntN(900)).Format(time.DateOnly),
				updated.Format(time.DateTime),
				fmt.Sprintf("batch %d checked%s", random.IntN(500), mark),
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (d dataset) csv() []byte {
	text := bytes.NewBufferString(header + "\n")
	for row := range d.all() {
		text.WriteString(strings.Join(row, ",") + "\n")
	}
	return text.Bytes()
}
