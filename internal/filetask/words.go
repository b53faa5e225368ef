package filetask

import (
	"fmt"
	"strings"

	"example.com/schedulerd/ingest/records"
)

// A language is one in which a task can answer its owner.
type language string

const (
	english language = "en"
	chinese language = "zh"
)

// languageOf reads a tag such as zh-CN. Any language but Chinese is answered in English.
func languageOf(tag string, unset language) language {
	switch {
	case tag == "":
		return unset
	case records.IsChinese(tag):
		return chinese
	}
	return english
}

// A phrase is a format in each language.
type phrase struct{ en, zh string }

func (p phrase) in(lang language, args ...any) string {
	if lang == chinese {
		return fmt.Sprintf(p.zh, args...)
	}
	return fmt.Sprintf(p.en, args...)
}

// refuse makes an error of the phrase, which the task's owner is shown.
func (p phrase) refuse(lang language, args ...any) error {
	return &refusal{ErrInvalid, p.in(lang, args...)}
}

// is reports whether text is the phrase, in any language.
func (p phrase) is(text []byte) bool { return string(text) == p.en || string(text) == p.zh }

// join leaves out the parts that are empty.
func (p phrase) join(lang language, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, p.in(lang))
}

var (
	comma     = phrase{", ", "，"}
	semicolon = phrase{"; ", "；"}
	colon     = phrase{": ", "："}
)

// Refusals of a whole task.
var (
	sayBadKind      = phrase{"task_type is %q; it must be import or export", "task_type 为 %q，应为 import 或 export"}
	sayUnknownType  = phrase{"there is no %s with business_type %q", "不存在 business_type 为 %[2]q 的 %[1]s 任务类型"}
	sayBadData      = phrase{"business_data must be a JSON object", "business_data 应为 JSON 对象"}
	sayMissingParam = phrase{"business_data needs %q", "business_data 缺少 %q"}
	sayNestedParam  = phrase{"%q in business_data must be text, a number, true or false", "business_data 中的 %q 应为文本、数字、true 或 false"}
	sayUnknownParam = phrase{"business_data has %q, which is not a param; the params are: %s", "business_data 中的 %q 不是参数；可用参数：%s"}
	sayFixedParam   = phrase{"%q comes from the task and cannot be set in business_data", "%q 取自任务本身，不能在 business_data 中指定"}
	sayNoUpload     = phrase{"an import needs a file: url must be its key in the file store", "导入需要文件：url 应为该文件在文件存储中的键"}
	sayLostUpload   = phrase{
		"%s is not in the file store; if there are several nodes, they must share one",
		"文件存储中没有 %s；多个节点必须共用同一个文件存储",
	}
	sayEmptyUpload    = phrase{"the file is empty", "文件为空"}
	sayNoRows         = phrase{"the file has no rows of data", "文件中没有数据行"}
	sayTooManyRows    = phrase{"the file has more than %d rows, the most that this import takes; split it", "文件超过本导入的上限 %d 行，请拆分后再上传"}
	sayLongExport     = phrase{"there are more than %d rows, the most that this export gives; ask for fewer", "结果超过本导出的上限 %d 行，请缩小范围"}
	sayLongExportCell = phrase{
		"row %d, column %q: %d characters are more than an Excel cell holds; export with format csv",
		"第 %d 行 %q 列有 %d 个字符，超出 Excel 单元格上限；请改用 csv 格式导出",
	}
	sayFileRefused = phrase{"this import takes a file only if every row is good", "本导入要求所有行均无误"}
	sayFault       = phrase{"the task failed on the server; an operator can see why in run %d", "服务端处理出错，管理员可在运行记录 %d 中查看原因"}
	sayChanged     = phrase{"the file, or the settings that read it, changed in mid-import", "导入过程中文件或其读取设置发生了变化"}
	sayCancelled   = phrase{"cancelled", "已取消"}
	sayInterrupted = phrase{"interrupted while a batch was on its way", "提交一批数据时被中断"}
)

// Progress, and what a task has done.
var (
	sayChecking  = phrase{"checking row %d", "正在校验第 %d 行"}
	sayWriting   = phrase{"importing row %d", "正在导入第 %d 行"}
	sayExporting = phrase{"exporting row %d", "正在导出第 %d 行"}
	saySaving    = phrase{"saving the result", "正在保存结果"}

	sayNothing  = phrase{"nothing was written", "未写入任何数据"}
	sayImported = phrase{"%d imported", "成功导入 %d 行"}
	sayChecked  = phrase{"dry run, nothing was written: %d passed the checks", "试运行，未写入任何数据：%d 行通过校验"}
	sayRejected = phrase{"%d rejected", "失败 %d 行"}
	saySkipped  = phrase{"%d passed over as imported earlier", "跳过此前已导入的 %d 行"}
	sayLeft     = phrase{"%d after row %d not imported", "第 %[2]d 行之后的 %[1]d 行未导入"}
	sayDoubt    = phrase{
		"rows %d to %d may or may not have been written, so check them; no later row was",
		"第 %d 至 %d 行可能已写入，请核对；其后各行均未导入",
	}
	sayUnchecked = phrase{
		"duplicates of stored rows, missing references and the like show only in a real import",
		"与已有数据重复、引用不存在等问题只有正式导入时才能发现",
	}
	sayRounded    = phrase{"values rounded to fit: %d", "%d 个值已四舍五入"}
	sayFirstBad   = phrase{"the first bad row is row %d: %s", "首个错误在第 %d 行：%s"}
	sayNoWorkbook = phrase{"the result workbook could not be saved; an operator can see why in run %d", "结果文件保存失败，管理员可在运行记录 %d 中查看原因"}
	sayExported   = phrase{"%d exported", "已导出 %d 行"}
	saySheets     = phrase{"on %d sheets", "共 %d 个工作表"}
	sayNoFile     = phrase{"no file was made", "未生成文件"}
)

// The result workbook. An upload is searched for these marks, so changing one
// would make the workbooks that users already hold import twice.
var (
	markHeader   = phrase{"Import result", "导入结果"}
	markImported = phrase{"Imported", "已导入"}
	markEarlier  = phrase{"Imported earlier", "此前已导入"}
	markDoubt    = phrase{
		"In doubt: if this row is missing from the system, clear this cell and upload again",
		"状态不明：若系统中没有此行，请清空本单元格后重新上传",
	}
	markUnsent = phrase{"Not imported", "未导入"}
	markGood   = phrase{"Checked, not imported yet", "校验通过，尚未导入"}

	sayLongCell     = phrase{"a cell too long for Excel shows as #VALUE!", "超出 Excel 长度上限的单元格显示为 #VALUE!"}
	sayDuplicate    = phrase{"another row already has this value", "该值已存在"}
	sayNoParent     = phrase{"it refers to something that does not exist", "引用的数据不存在"}
	sayUnusedColumn = phrase{"(not read)", "（不读取）"}
	sayResultName   = phrase{"%s_result.xlsx", "%s_导入结果.xlsx"}
	sayTemplateName = phrase{"%s_template.xlsx", "%s_导入模板.xlsx"}
)
