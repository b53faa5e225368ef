/* write CSV XLSX KINDS MODE: writes a CSV without quotes as a workbook, with libxlsxwriter, and prints the
 * seconds that the writing alone took. KINDS has a letter a column: text, number, day, moment.
 * MODE is "shared" for a shared string table, as Excel saves, or "inline" for constant memory. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xlsxwriter.h>

struct cell {
	char *text;
	double number;
};

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static double serial(const char *text) {
	struct tm t = {0};
	sscanf(text, "%d-%d-%d %d:%d:%d", &t.tm_year, &t.tm_mon, &t.tm_mday, &t.tm_hour, &t.tm_min, &t.tm_sec);
	t.tm_year -= 1900;
	t.tm_mon--;
	return timegm(&t) / 86400.0 + 25569;
}

static struct cell *load(FILE *in, const char *kinds, size_t *count) {
	struct cell *cells = NULL;
	size_t room = 0, size = 0, width = strlen(kinds);
	char *line = NULL;
	while (getline(&line, &size, in) > 0) {
		if (*count + width > room && !(cells = realloc(cells, (room = 2 * room + width) * sizeof *cells)))
			abort();
		char *rest = strdup(line);
		for (size_t column = 0; column < width; column++) {
			char *text = strsep(&rest, ",\n");
			cells[(*count)++] = (struct cell){text, kinds[column] == 'n' ? atof(text) : kinds[column] == 't' ? 0 : serial(text)};
		}
	}
	return cells;
}

int main(int argc, char **argv) {
	FILE *in = argc == 5 ? fopen(argv[1], "r") : NULL;
	if (!in)
		return 2;
	const char *kinds = argv[3];
	size_t count = 0, width = strlen(kinds);
	struct cell *cells = load(in, kinds, &count);

	double start = now();
	lxw_workbook_options options = {.constant_memory = strcmp(argv[4], "inline") == 0};
	lxw_workbook *book = workbook_new_opt(argv[2], &options);
	lxw_worksheet *sheet = workbook_add_worksheet(book, NULL);
	lxw_format *day = workbook_add_format(book), *moment = workbook_add_format(book);
	format_set_num_format(day, "yyyy-mm-dd");
	format_set_num_format(moment, "yyyy-mm-dd hh:mm:ss");
	for (size_t i = 0; i < count; i++) {
		size_t row = i / width, column = i % width;
		char kind = row == 0 ? 't' : kinds[column];
		lxw_format *format = kind == 'd' ? day : kind == 'm' ? moment : NULL;
		if (kind == 't' ? worksheet_write_string(sheet, row, column, cells[i].text, NULL)
		                : worksheet_write_number(sheet, row, column, cells[i].number, format))
			return 1;
	}
	if (workbook_close(book))
		return 1;
	printf("%f\n", now() - start);
}
