#include "compare/html_report.h"

#include "compare/summary.h"
#include "compare/xml.h"
#include "store/seal.h"

#include <resolv.h>
#include <stdlib.h>

// The first MAX_SHOWN frames that differ get pictures, and so does the worst.
enum { MAX_SHOWN = 20, MAX_LISTED = 1000 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
    "<meta name=\"generator\" content=\"" SIGNATURE "\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n"
    "body { font: 16px/1.4 system-ui, sans-serif; margin: 2em; color: #1c2026; overflow-wrap: "
    "anywhere }\n"
    "h2 { font-size: 1.1em; margin: 1.6em 0 0 } p { margin: .3em 0 }\n"
    ".passes { color: #147332 } .fails { color: #c00028 }\n"
    "label { display: flex; gap: 1em; cursor: zoom-in; overflow-x: auto } input { position: "
    "absolute; opacity: 0 }\n"
    "figure { margin: 0; flex: 1; max-width: 33% } figcaption { color: #5a6270 }\n"
    "img { width: 100%; outline: 1px solid #ccd; outline-offset: -1px;\n"
    "  background: repeating-conic-gradient(#ddd 0 25%, #fff 0 50%) 0 0 / 16px 16px }\n"
    ":checked + label { display: block; cursor: zoom-out }\n"
    ":checked + label figure { max-width: none }\n"
    ":checked + label img { width: auto; min-width: 100%; image-rendering: pixelated }\n"
    "</style>\n";

static void write_element(FILE *file, const char *start, const char *text, const char *end) {
    fputs(start, file);
    xml_write_escaped(file, text);
    fputs(end, file);
}

// Returns false if memory ran out, here or when the image was made.
static bool write_figure(FILE *file, const char *caption, Image image, Arena *arena) {
    Bytes png = image.pixels ? image_encode_png(&image) : (Bytes){0};
    size_t room = png.size / 3 * 4 + 8;
    char *text = png.data ? ARENA_NEW(arena, char, room) : NULL;
    if (text) {
        b64_ntop((const unsigned char *)png.data, png.size, text, room);
        fprintf(file,
                "<figure><figcaption>%s</figcaption><img alt=\"%s\" "
                "src=\"data:image/png;base64,%s\"></figure>\n",
                caption, caption, text);
    }
    free(png.data);
    return text != NULL;
}

static bool write_figures(FILE *file, const Comparison *comparison, const Verdict *verdict) {
    const RunReader *readers[] = {&comparison->golden, &comparison->actual};
    DeepImage images[2] = {0};
    Arena arena = {0};
    Report report = {0};
    bool ok = true;
    fprintf(file, "<input type=\"checkbox\" id=\"f%d\"><label for=\"f%d\">\n", verdict->frame,
            verdict->frame);
    for (int i = 0; i < 2; i++) {
        if (run_reader_has_picture(readers[i], verdict->frame) &&
            run_reader_load_picture(readers[i], verdict->frame, &images[i], &report))
            ok &= write_figure(file, i ? "Actual" : "Golden",
                               image_from_deep(&images[i], 4, &arena), &arena);
    }
    if (images[0].pixels && images[1].pixels && images[0].width == images[1].width &&
        images[0].height == images[1].height)
        ok &= write_figure(file, "Difference",
                           pixels_show_difference(&images[0], &images[1],
                                                  comparison->allowance.levels,
                                                  verdict->difference.place, &arena),
                           &arena);
    fputs("</label>\n", file);
    free(images[0].pixels);
    free(images[1].pixels);
    arena_free(&arena);
    return ok && !report_lacks_memory(&report);
}

static void write_overview(FILE *file, const Comparison *comparison) {
    fputs(HEAD, file);
    write_element(file, "<title>", summary_headline(comparison).text, "</title>\n");
    write_element(file,
                  compare_succeeds(comparison) ? "<h1 class=\"passes\">" : "<h1 class=\"fails\">",
                  summary_headline(comparison).text, "</h1>\n");
    const RunReader *readers[] = {&comparison->golden, &comparison->actual};
    for (int i = 0; i < 2; i++) {
        write_element(file, i ? "<p>Actual: <code>" : "<p>Golden: <code>", readers[i]->path,
                      "</code>");
        write_element(file, " <b class=\"fails\">", readers[i]->fault.text, "</b></p>\n");
    }
    for (int i = 0; i < comparison->note_count; i++)
        write_element(file, "<p>Note: ", comparison->notes[i].text, "</p>\n");
    fprintf(file, "<p>Tolerance: %lld of 255. Pixels of a frame that may exceed it: %lld.</p>\n",
            (long long)comparison->allowance.levels, (long long)comparison->allowance.pixels);
    if (comparison->failed_count > 0 && comparison->golden.picture_count > 0)
        fputs(
            "<p>Red pixels differ, yellow ones are within the tolerance, and a blue box holds the "
            "red ones. Click a row to enlarge it.</p>\n",
            file);
    if (comparison->failed_count > MAX_SHOWN)
        fprintf(file,
                "<p>The first %d frames that differ have pictures, and so has the worst.</p>\n",
                MAX_SHOWN);
}

bool html_report_write(FILE *file, const Comparison *comparison) {
    write_overview(file, comparison);
    const Verdict *end = comparison->verdicts + comparison->frame_count;
    const Verdict *worst = comparison->verdicts;
    for (const Verdict *verdict = worst; verdict < end; verdict++)
        worst = verdict->difference.pixels > worst->difference.pixels ? verdict : worst;
    int count = 0;
    for (const Verdict *verdict = comparison->verdicts; verdict < end; verdict++) {
        if (verdict->outcome == FRAME_MATCHES || (++count > MAX_LISTED && verdict != worst))
            continue;
        write_element(file, "<h2>", summary_frame_name(comparison, verdict).text, "</h2>\n");
        write_element(file, "<p>", summary_describe_frame(comparison, verdict).text, "</p>\n");
        if ((count <= MAX_SHOWN || verdict == worst) && !write_figures(file, comparison, verdict))
            return false;
    }
    if (count > MAX_LISTED)
        fprintf(file, "<p>Only the first %d are listed.</p>\n", MAX_LISTED);
    fputs("</html>\n", file);
    return true;
}
