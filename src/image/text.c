// Labels, in stb_easy_font's letters.
#include "base/vec.h"
#include "image/image.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_easy_font.h>

enum { MAX_LETTERS = 200, MAX_STROKES = 16, LINE_UNITS = 12, MAX_LETTER_UNITS = 10, INK = 0x20 };

typedef struct {
    float x, y, z;
    uint8_t color[4];
} FontVertex;

// A line of text as a bitmap, with one pixel for each font unit.
typedef struct {
    uint8_t inked[LINE_UNITS][MAX_LETTERS * MAX_LETTER_UNITS];
    int width;
} Stencil;

static void add_letter(Stencil *stencil, char letter) {
    char text[2] = {letter, '\0'};
    FontVertex strokes[MAX_STROKES][4]; // rectangles, each from its top left corner
    int count = stb_easy_font_print((float)stencil->width, 1, text, NULL, strokes, sizeof strokes);
    for (int i = 0; i < count; i++) {
        for (int y = (int)strokes[i][0].y; y < min_int((int)strokes[i][2].y, LINE_UNITS); y++)
            memset(&stencil->inked[y][(int)strokes[i][0].x], 1,
                   (size_t)(strokes[i][2].x - strokes[i][0].x));
    }
    stencil->width += stb_easy_font_width(text);
}

// The font has only ASCII, so any other character is a question mark. Text that is too wide ends
// in dots.
static void set_text(Stencil *stencil, const char *text, int max_width) {
    memset(stencil, 0, sizeof *stencil);
    max_width = min_int(max_width, (MAX_LETTERS - 4) * MAX_LETTER_UNITS);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (stencil->width > max_width - 2 * MAX_LETTER_UNITS && strnlen((const char *)c, 4) > 3) {
            for (int i = 0; i < 3; i++)
                add_letter(stencil, '.');
            return;
        }
        if ((*c & 0xc0) != 0x80)
            add_letter(stencil, (char)(*c >= ' ' && *c <= '~' ? *c : '?'));
    }
}

// Returns the fraction of a pixel that the text covers, from 4 x 4 samples.
static double coverage(const Stencil *stencil, double scale, int x, int y) {
    int inked = 0;
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            int u = (int)((x + (column + 0.5) / 4) / scale);
            int v = (int)((y + (row + 0.5) / 4) / scale);
            inked += u < stencil->width && v < LINE_UNITS && stencil->inked[v][u];
        }
    }
    return inked / 16.0;
}

void image_draw_text(Image *image, PixelRect place, const char *text) {
    Stencil stencil;
    set_text(&stencil, text, place.width);
    double scale =
        fmin((double)place.height / LINE_UNITS, (double)place.width / max_int(stencil.width, 1));
    int width = (int)(stencil.width * scale);
    int left = place.left + (place.width - width) / 2;
    for (int y = 0; y < place.height; y++) {
        uint8_t *row =
            image->pixels + ((ptrdiff_t)(place.top + y) * image->width + left) * image->channels;
        for (int x = 0; x < width; x++, row += image->channels) {
            double fraction = coverage(&stencil, scale, x, y);
            for (int i = 0; i < 3; i++)
                row[i] = (uint8_t)(row[i] + (INK - row[i]) * fraction + 0.5);
        }
    }
}
