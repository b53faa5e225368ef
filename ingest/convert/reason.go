package convert

// Reason is the kind of a Problem.
type Reason uint8

// The reasons that a row is bad. The last two are for callers: the Detail of
// RepeatedKey is the first line with the key, and that of Refused is the
// database's or the handler's own words.
const (
	accepted Reason = iota
	TooFewFields
	TooManyFields
	LikeTrailer
	TotalsRow
	BadQuote
	Undecodable
	Unnamed
	ErrorCell
	Uncomputed
	LostDigits
	Required
	TooLong
	TooManyBytes
	NotInCharset
	NotInteger
	NotNumber
	NotBool
	LikeNull
	OutOfRange
	TooPrecise
	DecimalMark
	AmbiguousNumber
	AmbiguousPercent
	NotDate
	SerialDate
	NotInFormat
	NoSuchDate
	AmbiguousDate
	HasTime
	NotTime
	NotOneOf
	Malformed
	BelowMin
	AboveMax
	NoMatch
	RepeatedKey
	Refused
)

type wording struct{ english, chinese string }

var wordings = [...]wording{
	TooFewFields: {"has $fields, not $detail", "有 $count 个字段，应为 $detail 个"},
	TooManyFields: {
		"has $fields, not $detail; quote a value that holds the delimiter, or set extra_fields: ignore",
		"有 $count 个字段，应为 $detail 个；请删除多余的内容，含分隔符的值要加引号",
	},
	LikeTrailer: {
		"has $fields, not $detail; if it is a closing line, set trailer",
		"有 $count 个字段，应为 $detail 个；如果是合计行，请删除",
	},
	TotalsRow: {
		"looks like a row of totals ($value); set trailer: 1 to drop it, or trailer: 0 if it is data",
		"这是合计行（$value），不是数据；请删除",
	},
	BadQuote: {
		"$name $value opens a quote that is not closed properly; if quotes are plain text here, set quote: none",
		"$name $value 的引号不成对",
	},
	Undecodable: {
		"$name $value has bytes that are not in the file's encoding; check encoding",
		"$name $value 含有无法按文件编码解读的字节",
	},
	Unnamed: {
		"$name holds $value but has no name in the header; name it, or set extra_fields: ignore",
		"$name有内容 $value，但表头中没有列名",
	},
	ErrorCell: {"$name is the error $value; correct its formula", "$name 是错误值 $value，请修正公式"},
	Uncomputed: {
		"$name is a formula with no stored value; open the workbook in Excel and save it",
		"$name 是尚未计算的公式，请用 Excel 打开并保存",
	},
	LostDigits: {
		"$name $value is a long number that Excel has rounded; format the column as text and enter it again",
		"$name $value 是已被 Excel 舍入的长数字；请将该列设为文本格式后重新输入",
	},
	Required:     {"$name is required", "$name 不能为空"},
	TooLong:      {"$name $value is longer than $detail characters", "$name $value 超过 $detail 个字符"},
	TooManyBytes: {"$name $value is longer than $detail bytes", "$name $value 超过 $detail 个字节"},
	NotInCharset: {
		"$name $value has a character that the column's character set cannot hold: $detail; convert the column to utf8mb4",
		"$name $value 含有该列的字符集无法保存的字符：$detail",
	},
	NotInteger: {"$name $value is not a whole number", "$name $value 不是整数"},
	NotNumber:  {"$name $value is not a number", "$name $value 不是数字"},
	NotBool:    {"$name $value is not true or false", "$name $value 应为“是”或“否”"},
	LikeNull: {
		"$name $value is not $detail; if it means no value, add it to null_values",
		"$name $value 不是有效的值；没有值请留空",
	},
	OutOfRange: {
		"$name $value is outside the column's range, $detail",
		"$name $value 超出范围（$detail）",
	},
	TooPrecise: {
		"$name $value has more than the 15 digits that SQLite keeps in a number; make the column TEXT",
		"$name $value 超过了数据库能精确保存的 15 位数字",
	},
	DecimalMark: {
		`$name $value is not a number with the decimal mark in force; if its mark is "$detail", set decimal: "$detail"`,
		"$name $value 的小数点写法不对（若以“$detail”作小数点，需设置 decimal）",
	},
	AmbiguousNumber: {
		`$name $value may be grouped in thousands or have three decimals; set decimal: "." or decimal: ","`,
		"$name $value 可能带千位分隔符，也可能是三位小数；请写成不带分隔符的形式，或设置 decimal",
	},
	AmbiguousPercent: {
		"$name $value is a percentage; set formats: {$column: fraction} to store 5% as 0.05, or {$column: percent} to store 5",
		"$name $value 是百分数；请改写为普通数字，或设置 formats",
	},
	NotDate: {
		"$name $value is not a date; if it is spelt another way, set formats: {$column: PATTERN}",
		"$name $value 不是日期，请写成 2026-03-04 的形式",
	},
	SerialDate: {
		"$name $value is not a date; if it is Excel's count of days, format the cells as dates, or set formats: {$column: excel}",
		"$name $value 不是日期；请在 Excel 中将该列设为日期格式",
	},
	NotInFormat: {"$name $value does not match its format, $detail", "$name $value 不符合格式 $detail"},
	NoSuchDate:  {"$name $value is not a day or time that exists", "$name $value 这个日期或时间不存在"},
	AmbiguousDate: {
		"$name $value could be read in more than one way; set formats: {$column: $detail}, or the order that it has",
		"$name $value 的年月日顺序不明确，请写成 2026-03-04 的形式",
	},
	HasTime: {
		"$name $value has a time of day, which a date column cannot keep",
		"$name $value 带有时间，该列只能填日期",
	},
	NotTime:     {"$name $value is not a time, such as 15:04:05", "$name $value 不是时间，请写成 15:04:05 的形式"},
	NotOneOf:    {"$name $value is not one of $detail", "$name $value 不在可选范围内：$detail"},
	Malformed:   {"$name $value is not valid as $detail", "$name $value 不是有效的 $detail"},
	BelowMin:    {"$name $value is less than $detail", "$name $value 不能小于 $detail"},
	AboveMax:    {"$name $value is more than $detail", "$name $value 不能大于 $detail"},
	NoMatch:     {"$name $value does not match $detail", "$name $value 不符合格式 $detail"},
	RepeatedKey: {"repeats the key of line $detail", "与第 $detail 行的主键重复"},
	Refused:     {"$detail", "$detail"},
}
