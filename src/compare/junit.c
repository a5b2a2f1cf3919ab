#include "compare/junit.h"

#include "compare/summary.h"
#include "compare/xml.h"
#include "store/seal.h"

// Writes one test case, which passes if `failure` is empty.
static void write_case(FILE *file, const Comparison *comparison, const char *name,
                       const char *failure) {
    fputs("    <testcase classname=\"", file);
    xml_write_escaped(file, comparison->golden.path);
    fputs("\" name=\"", file);
    xml_write_escaped(file, name);
    if (!*failure) {
        fputs("\"/>\n", file);
        return;
    }
    fputs("\">\n      <failure message=\"", file);
    xml_write_escaped(file, failure);
    fputs("\">", file);
    xml_write_escaped(file, failure);
    for (int i = 0; i < comparison->note_count; i++) {
        fputc('\n', file);
        xml_write_escaped(file, comparison->notes[i].text);
    }
    fputs("</failure>\n    </testcase>\n", file);
}

bool junit_write(FILE *file, const Comparison *comparison) {
    const char *faults[] = {comparison->golden.fault.text, comparison->actual.fault.text};
    int fault_count = (*faults[0] != '\0') + (*faults[1] != '\0');
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " SIGNATURE
          " -->\n<testsuites>\n  <testsuite name=\"",
          file);
    xml_write_escaped(file, comparison->golden.path);
    fprintf(file, "\" tests=\"%d\" failures=\"%d\" errors=\"0\">\n",
            comparison->frame_count + fault_count, comparison->failed_count + fault_count);
    for (int i = 0; i < 2; i++) {
        if (*faults[i])
            write_case(file, comparison, i ? "the actual folder" : "the golden folder", faults[i]);
    }
    for (const Verdict *verdict = comparison->verdicts;
         verdict < comparison->verdicts + comparison->frame_count; verdict++)
        write_case(file, comparison, summary_frame_name(comparison, verdict).text,
                   summary_describe_frame(comparison, verdict).text);
    fputs("  </testsuite>\n</testsuites>\n", file);
    return true;
}
