package filetask_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/testbed"
)

const (
	completed = filetask.StatusCompleted
	failed    = filetask.StatusFail

	products = `
imports:
  products:
    table: product
    key: [sku]
    columns: {商品编码: sku, 名称: name, 价格: price, 条码: barcode}
    rules: {price: {min: 0}}
    set: {edited_by: ":user_id"}
    batch_size: 2
  notes: {table: note, batch_size: 2}
  strict: {table: note, batch_size: 2, on_bad_rows: reject_file}
  few: {table: note, max_rows: 3}
  prices: {table: product, key: [sku], columns: {sku: sku, price: price}, set: {shop: ":shop", name: "::fixed"}}
`
	productHeader = "商品编码,名称,价格,条码\n"
)

func TestGoodRowsAreImportedAndBadOnesComeBackWithReasons(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products).start()
		testbed.Exec(t, c.db, "INSERT INTO product (id, sku, name, barcode) VALUES (70, '007', 'old', NULL), (71, 'z', 'other', 'taken')")
		task := c.do(upload("products", productHeader+
			"007,茶,1.25,\nb,=1+1,-1,\nc,salt,2.25,taken\n007,again,3,\nd,rice,abc,\ne,oil,4.25,e1\nf,too,many,fields,here\n"))
		c.wantEnding(task, completed, `2 imported, 5 rejected; the first bad row is row 3: 价格 "-1"`)
		if want := (filetask.Rows{Read: 7, Written: 2, Rejected: 5}); task.Rows != want || task.ResultName != "a_result.xlsx" {
			t.Errorf("got %+v in %s, want %+v", task.Rows, task.ResultName, want)
		}
		c.wantRows("SELECT id = 70, sku, name, price, edited_by FROM product ORDER BY sku",
			"1|007|茶|1.25|li", "0|e|oil|4.25|li", "0|z|other|NULL|NULL")
		c.wantResult(task,
			"商品编码|名称|价格|条码|Import result",
			"007|茶|1.25||Imported",
			`b|=1+1|-1||Not imported: 价格 "-1"…`,
			"c|salt|2.25|taken|Not imported: 条码: another row already has this value",
			"007|again|3||Not imported: repeats the key of line 2",
			`d|rice|abc||Not imported: 价格 "abc"…`,
			"e|oil|4.25|e1|Imported",
			"f|too|many|fields|Not imported: …")
		c.wantRows("SELECT COUNT(*) FROM file_task_batch", "0")
	})
}

func TestACorrectedResultAddsOnlyTheCorrectedRows(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	request := upload("notes", "n,body\n1,a\nx,b\n13,c\n4,d\n")
	request.Lang = "zh-CN"
	first := c.do(request)
	c.wantEnding(first, completed, "成功导入 2 行，失败 2 行")
	c.wantResult(first, "n|body|导入结果", "1|a|已导入", "x|b|未导入：…", "13|c|未导入：…", "4|d|已导入")

	second := c.do(upload("notes", c.edited(c.download(first), "x|b", "2|b")))
	c.wantEnding(second, completed, "1 imported, 1 rejected, 2 passed over as imported earlier")
	c.wantResult(second, "n|body|Import result", "1|a|Imported earlier", "2|b|Imported", "13|c|Not imported: …", "4|d|Imported earlier")

	third := c.do(upload("notes", c.edited(c.download(second), "13|c", "3|c")))
	c.wantEnding(third, completed, "1 imported, 3 passed over")
	c.wantEnding(c.do(upload("notes", c.download(third))), completed, "nothing was written, 4 passed over")
	c.wantRows("SELECT n, body FROM note ORDER BY n", "1|a", "2|b", "3|c", "4|d")
}

func TestATypeWithFramingTakesBackItsOwnWorkbooks(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), `
imports:
  notes: {table: note, header: false, columns: [n, "", body], delimiter: ";", skip_lines: 1, trailer: 1}`).start()
	first := c.do(upload("notes", "a title\n1;-;a\nx;-;b\n3;-;c\nthe end\n"))
	c.wantResult(first, "n|(not read)|body|Import result", "1|-|a|Imported", "x|-|b|Not imported: …", "3|-|c|Imported")
	c.wantEnding(c.do(upload("notes", c.edited(c.download(first), "x|-", "2|-"))), completed, "1 imported, 2 passed over")

	header := strings.Split(c.lines(c.readAll(c.Template(t.Context(), "notes", "")))[0], "|")
	c.wantEnding(c.do(upload("notes", c.workbook(header, textCells("4", "", "d")))), completed, "1 imported")
	c.wantRows("SELECT n, body FROM note ORDER BY n", "1|a", "2|b", "3|c", "4|d")
}

func TestUnreadableCellsStayBadWhenTheResultIsUploadedUnchanged(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	row := func(n string, body sheet.Cell) []sheet.Cell { return append(textCells(n), body) }
	first := c.do(upload("notes", c.workbook([]string{"n", "body"},
		row("1", sheet.Cell{Kind: sheet.Error, Value: []byte("#N/A")}),
		nil,
		row("2", sheet.Cell{Kind: sheet.Float, Value: []byte("110101199003071000")}),
		row("3", sheet.Cell{Value: []byte("fine")}))))
	c.wantEnding(first, completed, "1 imported, 2 rejected")
	second := c.do(upload("notes", c.download(first)))
	c.wantEnding(second, failed, "nothing was written, 2 rejected, 1 passed over")

	var lines []int
	c.eachRecord(c.download(second), func(r *records.Record) { lines = append(lines, r.Line) })
	if !slices.Equal(lines, []int{1, 2, 4, 5}) {
		t.Errorf("the rows moved to %v", lines)
	}
}

func TestARowThatCouldNotBeSplitStaysBadUntilItIsCorrected(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	first := c.do(upload("notes", notes(1)+"2\n3,\"open\n"))
	c.wantResult(first, "n|body|Import result", "1|text 1|Imported", "2|#N/A|Not imported: …", `3|#VALUE!|Not imported: body "\"open"…`)
	c.wantEnding(c.do(upload("notes", c.download(first))), failed, "nothing was written, 2 rejected")
}

func TestTheWordNULLStaysAWordThroughAResultWorkbook(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	request := upload("notes", "n,body\n1,\"NULL\"\n2,NULL\n")
	request.DryRun = true
	c.wantEnding(c.do(upload("notes", c.download(c.do(request)))), completed, "2 imported")
	c.wantRows("SELECT n, body IS NULL FROM note ORDER BY n", "1|0", "2|1")
}

func TestACellTooLongForExcelIsImportedAndReported(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	task := c.do(upload("notes", "n,body\n1,"+strings.Repeat("x", 40_000)+"\n"))
	c.wantResult(task, "n|body|Import result", "1|#VALUE!|Imported | a cell too long…")
	c.wantEnding(c.do(upload("notes", c.download(task))), completed, "1 passed over")
	c.wantRows("SELECT LENGTH(body) FROM note", "40000")
}

func TestRejectFileIsAllOrNothing(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products).start()
		c.wantEnding(c.do(upload("strict", notes(4)+"x,bad\n")), failed, "only if every row is good; nothing was written, 1 rejected")

		refused := c.do(upload("strict", notes(2)+"13,a\n3,b\n13,c\n"))
		c.wantEnding(refused, failed, "nothing was written, 2 rejected; the first bad row is row 4")
		c.wantResult(refused, "n|body|Import result", "1|text 1|Not imported", "2|text 2|Not imported",
			"13|a|Not imported: …", "3|b|Not imported", "13|c|Not imported: …")
		c.wantRows("SELECT n FROM note")

		c.wantEnding(c.do(upload("strict", notes(5))), completed, "5 imported")
		c.wantRows("SELECT COUNT(*), SUM(n) FROM note", "5|15")
	})
}

func TestADryRunWritesNothingAndItsResultCanBeImported(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	request := upload("notes", notes(1)+"x,b\n")
	request.DryRun = true
	task := c.do(request)
	c.wantEnding(task, completed, "dry run, nothing was written: 1 passed the checks, 1 rejected; duplicates of stored rows")
	c.wantResult(task, "n|body|Import result", "1|text 1|Checked, not imported yet", "x|b|Not imported: …")
	c.wantRows("SELECT n FROM note")
	c.wantEnding(c.do(upload("notes", c.download(task))), completed, "1 imported, 1 rejected")
}

func TestAFileThatCannotBeImportedWritesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	whole := c.edited(notes(9))
	for _, test := range []struct{ businessType, file, want string }{
		{"few", notes(4), "more than 3 rows"},
		{"notes", "n,body\n", "no rows of data"},
		{"notes", "\n\n", "no rows of data"},
		{"notes", "n,body\nx,a\n", "nothing was written, 1 rejected"},
		{"notes", "n,body\n13,a\n", "nothing was written, 1 rejected"},
		{"notes", "<html><table><tr><td>1</td></tr></table></html>", "HTML"},
		{"notes", whole[:len(whole)-30], "nothing was written"},
		{"notes", "body\na\n", "the header lacks"},
		{"products", "商品编码,名称\n1,a\n", "价格"},
	} {
		task := c.do(upload(test.businessType, test.file))
		c.wantEnding(task, failed, test.want)
		c.wantEnding(task, failed, "nothing was written")
	}
	c.wantRows("SELECT n FROM note")
	c.wantEnding(c.do(upload("few", notes(3))), completed, "3 imported")
}

func TestSetTakesConstantsTheOwnerAndBusinessData(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	request := upload("prices", "sku,price\na,1.25\n")
	request.BusinessData = []byte(`{"shop": 12, "other": [1]}`)
	c.wantEnding(c.do(request), completed, "1 imported")

	request = upload("products", productHeader+"b,tea,2,\n")
	request.BusinessData = []byte(`{"user_id": "someone else"}`)
	c.wantEnding(c.do(request), completed, "1 imported")
	c.wantRows("SELECT sku, name, shop, edited_by FROM product ORDER BY sku", "a|:fixed|12|NULL", "b|tea|NULL|li")

	request = upload("prices", "sku,price\na,2\n")
	request.BusinessData = []byte(`{"shop": "twelve"}`)
	c.wantEnding(c.do(request), failed, `"twelve"`)
}

func TestKeysThatOnlyTheCollationEquatesDoNotOverwriteEachOther(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products).start()
		task := c.do(upload("products", productHeader+"a,first,1,1\nA,same batch,1,2\nb,first,1,3\nc,first,1,4\nB,later batch,1,5\n"))
		c.wantEnding(task, completed, "3 imported, 2 rejected")
		c.wantRows("SELECT sku, name FROM product ORDER BY id", "a|first", "b|first", "c|first")
	})
}

func TestATemplateNamesTheColumnsThatAUserFills(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products)
	for businessType, want := range map[string]string{"products": "商品编码|名称|价格|条码", "notes": "n|body"} {
		file, err := c.Template(t.Context(), businessType, "zh")
		if got := c.lines(c.readAll(file, err)); !slices.Equal(got, []string{want}) || file.Name != businessType+"_导入模板.xlsx" {
			t.Errorf("%s holds %q, want %q", file.Name, got, want)
		}
	}
}

func TestAnImportOfSomeColumnsUpdatesKnownRowsAndRefusesNewOnes(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, "imports: {prices: {table: product, key: [barcode], columns: {条码: barcode, 价格: price}}}").start()
		testbed.Exec(t, c.db, "INSERT INTO product (sku, name, barcode) VALUES ('a', 'tea', '1')")
		c.wantEnding(c.do(upload("prices", "条码,价格\n1,1.254\n2,3\n")), completed, "1 imported, 1 rejected; values rounded to fit: 1")
		c.wantRows("SELECT sku, name, price FROM product", "a|tea|1.25")

		many := strings.Replace(strings.ReplaceAll(notes(120), "text ", ""), "n,body", "条码,价格", 1)
		c.wantEnding(c.do(upload("prices", many)), completed, "1 imported, 119 rejected")
	})
}
