package records

import (
	"context"

	"github.com/klauspost/compress/zip"
)

func openSheet(context.Context, *zip.Reader, string) (source, error) {
	return nil, fileError("workbooks cannot be read yet", "暂不支持读取工作簿")
}
