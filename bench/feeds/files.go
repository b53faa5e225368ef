package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/schedulerd/internal/sheet"
)

type format int

const (
	gbk format = iota
	utf16
	gzipped
	workbook
)

var (
	places = []string{"东湖宾馆", "西溪湿地", "滨江大厦", "武林广场", "钱塘新区", "良渚文化村", "萧山机场"}
	cities = []string{"杭州", "宁波", "温州", "嘉兴", "湖州", "绍兴", "金华", "衢州", "舟山", "台州", "丽水"}
	remark = strings.Repeat(`巡检记录: "天线正常" | antenna checked, no fault found`+"\n", 36) + "end"
)

// row makes row i on a stage's day. Numbers and dates are not spelt as the server spells them.
func (w workload) row(i int, s stage) []string {
	day := 0
	if s.changed > 0 && i%s.changed == 0 {
		day = 1 + 1/s.changed
	}
	row := []string{
		strconv.Itoa(46_000_000_000 + i),
		fmt.Sprintf("%s-H%dH", places[i%len(places)], i%9973+day),
		cities[i*7%len(cities)],
		strconv.Itoa(i*31%65000 + day),
		fmt.Sprintf("120.%05d", (i*13+day)%100_000),
		fmt.Sprintf("30.%04d", (i*17+day)%10_000),
		fmt.Sprintf("2027/1/%d %02d:%02d:%02d", 1+day, i%24, i%60, i%59),
	}
	if w.textKey {
		row[0] = fmt.Sprintf("460-00-%016x", uint64(i)*0x9E3779B97F4A7C15)
	}
	if w.longText {
		row = append(row, remark)
	}
	for column := range w.extra {
		row = append(row, strconv.Itoa((i+column)%5000))
	}
	return row
}

func (w workload) isBad(i int) bool { return w.badRows && i%100 == 50 }

// writeFiles puts a stage's files in dir. With plain, they are the good rows alone, in GBK,
// which is all that LOAD DATA can read.
func (w workload) writeFiles(dir string, s stage, plain bool) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	each := w.rows / w.fileCount()
	for number := range w.fileCount() {
		file, err := os.Create(filepath.Join(dir, fileName(number)))
		if err != nil {
			return err
		}
		rows := func(yield func([]string) bool) {
			for i := number * each; i < (number+1)*each; i++ {
				row := w.row(i, s)
				if w.isBad(i) {
					row[3] = "n/a"
				}
				if (!plain || !w.isBad(i)) && !yield(row) {
					return
				}
			}
		}
		switch {
		case plain:
			err = writeText(file, gbk, rows)
		case w.format == workbook:
			err = writeWorkbook(file, rows)
		default:
			err = writeText(file, w.format, rows)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func writeText(file io.Writer, f format, rows iter.Seq[[]string]) (err error) {
	if f == gzipped {
		packer := gzip.NewWriter(file)
		defer func() { err = errors.Join(err, packer.Close()) }()
		file = packer
	}
	encoder := simplifiedchinese.GBK.NewEncoder()
	if f == utf16 {
		encoder = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	out := transform.NewWriter(buffer, encoder)
	for row := range rows {
		if last := &row[len(row)-1]; *last == remark {
			*last = `"` + strings.ReplaceAll(remark, `"`, `""`) + `"`
		}
		if _, err := io.WriteString(out, strings.Join(row, "|")+"\n"); err != nil {
			return err
		}
	}
	return errors.Join(out.Close(), buffer.Flush())
}

// writeWorkbook makes the first row the sheet's header, which the feed reads as data.
func writeWorkbook(file io.Writer, rows iter.Seq[[]string]) (err error) {
	var book *sheet.Writer
	for row := range rows {
		var layout sheet.Layout
		var cells []sheet.Cell
		for i, text := range row {
			layout.Columns = append(layout.Columns, sheet.Column{Name: text})
			cells = append(cells, sheet.Cell{Value: []byte(text)})
			if i == 0 || i >= 3 && i <= 5 {
				cells[i].Kind = sheet.Number
			}
		}
		if book == nil {
			book, err = sheet.NewWriter(file, sheet.XLSX, layout)
		} else {
			err = book.Write(cells)
		}
		if err != nil {
			return err
		}
	}
	return book.Close()
}
