/* The page map: an SVG with a square for each page of code, in rows by address. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "report/label.h"
#include "report/pages.h"

enum {
	MOST_CELLS = 1 << 15,
	FEWEST_COLUMNS = 32,
	NAME_WIDTH = 80,
	/* In pixels. */
	GRID_WIDTH = 960,
	GRID_LEFT = 92,
	GRID_TOP = 132,
	MARGIN = 24,
	LEGEND_BASELINE = 104,
	LEGEND_STEP = 240,
	LABEL_STEP = 60,
};

/* Okabe and Ito's colours, which stay apart in colour blindness. */
static const struct shade {
	const char *ink, *tint, *words;
} shades[NEED_NO_RUN + 1] = {
	[NEED_EVERY_RUN] = {"#d55e00", "#f6c9a5", "every run"},
	[NEED_HALF_OF_RUNS] = {"#009e73", "#a8e0cf", "half or more"},
	[NEED_ANY_RUN] = {"#0072b2", "#b0d4ea", "fewer runs"},
	[NEED_NO_RUN] = {"#eceef1", "#eceef1", "no run"},
};

struct cell {
	bool has_code;
	enum need need;		/* the greatest among its functions */
	uint64_t used, largest; /* bytes that ran: all, and those of the named function */
	const char *name;
};

struct grid {
	struct cell *cells;
	uint64_t cell_size, start;
	size_t count, columns, rows;
	double pitch;
};

static void add_extent(struct grid *grid, struct extent extent, const char *name)
{
	const uint64_t first = extent.first - grid->start, last = extent.last - grid->start;

	for (uint64_t at = first / grid->cell_size; at <= last / grid->cell_size; at++) {
		struct cell *cell = &grid->cells[at];
		const uint64_t low = at * grid->cell_size, high = low + grid->cell_size - 1;
		const uint64_t bytes =
			(last < high ? last : high) - (first > low ? first : low) + 1;

		if (!cell->has_code || extent.need < cell->need)
			cell->need = extent.need;
		cell->has_code = true;
		if (extent.need == NEED_NO_RUN)
			continue;
		cell->used += bytes;
		if (bytes > cell->largest) {
			cell->largest = bytes;
			cell->name = name;
		}
	}
}

static void grid_init(struct grid *grid, const struct pages *pages)
{
	const struct binary *binary = pages->placement->binary;
	const uint64_t first = pages_extent(pages, 0).first;
	const uint64_t last = pages_extent(pages, binary->function_count - 1).last;

	*grid = (struct grid){.cell_size = pages->size, .columns = FEWEST_COLUMNS};
	while ((last - first) / grid->cell_size >= MOST_CELLS)
		grid->cell_size *= 2;
	grid->start = first - first % grid->cell_size;
	grid->count = (size_t)((last - grid->start) / grid->cell_size) + 1;
	/* Wider than it is tall, with squares a whole number of pixels apart. */
	while (GRID_WIDTH % grid->columns || grid->columns * grid->columns * 2 < grid->count * 3)
		grid->columns++;
	grid->rows = (grid->count + grid->columns - 1) / grid->columns;
	grid->pitch = (double)GRID_WIDTH / (double)grid->columns;
	grid->cells = xcalloc(grid->count, sizeof *grid->cells);
	for (size_t i = 0; i < binary->function_count; i++)
		add_extent(grid, pages_extent(pages, i), binary->functions[i].name);
}

/* Escapes printable text for XML. */
static void write_escaped(const char *text, FILE *stream)
{
	for (; *text; text++)
		if (*text == '<' || *text == '>' || *text == '&')
			fprintf(stream, "&#%d;", *text);
		else
			fputc(*text, stream);
}

/* Fills this share of a square, from the bottom up. */
static void write_square(double x, double y, double side, double share, const char *colour,
			 FILE *stream)
{
	fprintf(stream, "<rect x=\"%g\" y=\"%.2f\" width=\"%g\" height=\"%.2f\" fill=\"%s\"/>", x,
		y + side * (1 - share), side, side * share, colour);
}

static void write_cell(const struct grid *grid, size_t at, FILE *stream)
{
	const struct cell *cell = &grid->cells[at];
	const size_t row = at / grid->columns, column = at % grid->columns;
	const double x = (double)GRID_LEFT + (double)column * grid->pitch;
	const double y = (double)GRID_TOP + (double)row * grid->pitch;
	const double side = grid->pitch - (grid->pitch < 12 ? 1 : 2);
	const double share = (double)cell->used / (double)grid->cell_size;

	if (cell->name) {
		char *name = label_function(cell->name, NAME_WIDTH);

		fprintf(stream,
			"<g><title>%#" PRIx64 ", %.0f%% used: ", grid->start + at * grid->cell_size,
			share * 100);
		write_escaped(name, stream);
		fputs("</title>", stream);
		free(name);
	}
	write_square(x, y, side, 1, shades[cell->need].tint, stream);
	if (cell->name) {
		write_square(x, y, side, share, shades[cell->need].ink, stream);
		fputs("</g>", stream);
	}
	fputc('\n', stream);
}

static void write_grid(const struct grid *grid, FILE *stream)
{
	size_t step = 1;

	while ((double)step * grid->pitch < (double)LABEL_STEP)
		step *= 2;
	for (size_t row = 0; row < grid->rows; row += step)
		fprintf(stream,
			"<text x=\"%d\" y=\"%g\" text-anchor=\"end\" font-size=\"11\" "
			"fill=\"#666\">%s</text>\n",
			GRID_LEFT - 8, (double)GRID_TOP + (double)row * grid->pitch + 9,
			label_bytes(row * grid->columns * grid->cell_size).text);
	for (size_t at = 0; at < grid->count; at++)
		if (grid->cells[at].has_code)
			write_cell(grid, at, stream);
}

static void write_heading(const struct pages *pages, const struct grid *grid, const char *title,
			  FILE *stream)
{
	const struct footprint used = pages_footprint(pages, NEED_ANY_RUN);
	char *printable = printable_copy(title);

	fprintf(stream, "<text x=\"%d\" y=\"36\" font-size=\"20\" font-weight=\"bold\">",
		GRID_LEFT);
	write_escaped(printable, stream);
	fprintf(stream,
		"</text>\n<text x=\"%d\" y=\"60\" font-size=\"15\">"
		"The code that ran touches %s of %s pages, and would fit in %s.</text>\n",
		GRID_LEFT, label_count(used.touched).text,
		label_count(pages_footprint(pages, NEED_NO_RUN).touched).text,
		label_count(used.fewest).text);
	fprintf(stream,
		"<text x=\"%d\" y=\"80\" fill=\"#666\">Each square is %s. Its colour says which "
		"runs touch it, and its darker part is the code in it that ran.</text>\n",
		GRID_LEFT, label_bytes(grid->cell_size).text);
	free(printable);
}

static void write_legend(const struct pages *pages, FILE *stream)
{
	uint64_t before = 0;
	double x = GRID_LEFT;

	for (enum need need = 0; need <= NEED_NO_RUN; need++) {
		const uint64_t touched = pages_footprint(pages, need).touched;

		if (touched == before)
			continue;
		write_square(x, LEGEND_BASELINE - 3, 14, 1, shades[need].tint, stream);
		write_square(x, LEGEND_BASELINE - 3, 14, 0.5, shades[need].ink, stream);
		fprintf(stream, "<text x=\"%g\" y=\"%d\">%s: %s page%s</text>\n", x + 20,
			LEGEND_BASELINE + 9, shades[need].words, label_count(touched - before).text,
			touched - before == 1 ? "" : "s");
		before = touched;
		x += (double)LEGEND_STEP;
	}
}

void pages_draw(const struct pages *pages, const char *title, FILE *stream)
{
	const int width = GRID_LEFT + GRID_WIDTH + MARGIN;
	struct grid grid;

	grid_init(&grid, pages);

	const double height = (double)GRID_TOP + (double)grid.rows * grid.pitch + (double)MARGIN;

	fprintf(stream,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%g\" "
		"viewBox=\"0 0 %d %g\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		width, height, width, height);
	write_heading(pages, &grid, title, stream);
	write_legend(pages, stream);
	write_grid(&grid, stream);
	fputs("</svg>\n", stream);
	free(grid.cells);
}
