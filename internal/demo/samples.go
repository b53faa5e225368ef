package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"example.com/schedulerd/internal/sheet"
)

// A vendor sends one made-up file of cells a day.
type vendor struct {
	prefix, dateLayout, suffix string
	encoding                   encoding.Encoding
	cells                      int
	header                     string
	line                       string // takes the cell's id, name, city and LAC, in that order
}

var vendors = []vendor{
	{"HW4G_", "20060102", "0000.csv", simplifiedchinese.GBK, 12000, "", "%s|%s|5|%s|%s\n"},
	{"ZTE5G_", "20060102", ".csv", unicode.UTF8, 5000, "地市,小区号,位置区,名称\n", "%[3]s,%[1]s,%[4]s,%[2]s\n"},
	{
		"ERIC4G_", time.DateOnly, ".txt", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), 3000,
		"lac\tcell_id\tstation_name\tne_name\tcity\r\n", "%[4]s\t%[1]s\t%[2]s\t%[2]s\t%[3]s\r\n",
	},
}

var (
	cities = []string{"武汉", "宜昌", "襄阳", "荆州", "黄石"}
	// In GBK, 東 ends in the byte for a pipe.
	sites = []string{"东湖宾馆", "光谷广场", "東方明珠", "火车站", "体育中心", "解放路", "科技园"}
)

// text is the vendor's file for a day. From one day to the next a few cells vanish, a few
// appear, and some change their LAC.
func (v vendor) text(day time.Time) string {
	serial := int(day.Unix() / (24 * 3600))
	first := serial * (v.cells/1000 + 1) % 900000
	var out strings.Builder
	out.WriteString(v.header)
	for n := first; n < first+v.cells+serial*7%(v.cells/1000+1); n++ {
		lac := 28000 + n%50 + (serial+n)/400%9*100
		fmt.Fprintf(&out, v.line, fmt.Sprintf("%07d", n), fmt.Sprintf("%s-%d", sites[n%len(sites)], n%997), cities[n%len(cities)], fmt.Sprint(lac))
	}
	return out.String()
}

// send puts text where the feed looks for the vendor's file of that day.
func (v vendor) send(root string, day time.Time, text string) error {
	encoded, err := v.encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	path := filepath.Join(root, "export", v.prefix+day.Format(v.dateLayout)+v.suffix)
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		return err
	}
	return os.Chtimes(path, day, day) // written long enough ago to have settled
}

// writeProducts makes a workbook to import, with three bad rows in it.
func writeProducts(file *os.File) error {
	w, err := sheet.NewWriter(file, sheet.XLSX, sheet.Layout{Columns: []sheet.Column{{Name: "商品编码"}, {Name: "名称"}, {Name: "价格"}}})
	if err != nil {
		return err
	}
	defer w.Discard()
	goods := []string{"龙井茶", "保温杯", "机械键盘", "台灯", "笔记本"}
	for n := 1; n <= 500; n++ {
		price := sheet.Cell{Kind: sheet.Number, Value: fmt.Appendf(nil, "%d.%d", n*37%300+5, n%10)}
		switch n {
		case 4:
			price = sheet.Cell{Value: []byte("面议")}
		case 9, 120:
			price.Value = []byte("-5")
		}
		row := []sheet.Cell{{Value: fmt.Appendf(nil, "%06d", n)}, {Value: fmt.Appendf(nil, "%s %d", goods[n%len(goods)], n)}, price}
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Close()
}
