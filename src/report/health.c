#include "report/health.h"

#include "base/regex.h"
#include "base/windows_path.h"
#include "report/names.h"

#include <string.h>

enum { LINE_BYTES = 80, LABEL_BYTES = 63, MAX_GPU_MODELS = 16 };

// Node Feature Discovery allows this without configuration, and it is nobody else's.
#define LABEL_NAMESPACE "cudawhy.feature.node.kubernetes.io"

static char *printable(struct arena *arena, const char *text, size_t limit)
{
    static const char mark[] = "...";
    char *safe = text_copy(arena, text, strnlen(text, limit + 1));
    if (strlen(safe) > limit)
        memcpy(safe + limit - strlen(mark), mark, sizeof(mark));
    for (char *at = safe; *at; at++) {
        if (*at < ' ' || *at > '~')
            *at = '?';
    }
    return safe;
}

// NULL if there is no error or warning.
static const struct finding *first_fault(const struct diagnosis *diagnosis)
{
    VEC_EACH (finding, diagnosis->findings) {
        if ((*finding)->severity != SEVERITY_NOTE)
            return *finding;
    }
    return NULL;
}

// Of several doubts, nothing says which one left the verdict open.
static const char *why_unknown(struct arena *arena, doubt_list doubts)
{
    text_list subjects = {0};
    struct map seen = {0};
    VEC_EACH (doubt, doubts) {
        if (doubts.count == 1 || text_equal(doubt->what, "this machine"))
            return text_format(arena, "%s: %s", doubt->what, doubt->reason);
        map_add_once(arena, &seen, &subjects, doubt->what);
    }
    return doubts.count ? text_format(arena, "not checked: %s", text_join(arena, subjects, ", "))
                        : "it could not be judged";
}

static const char *what_was_judged(struct arena *arena, const struct diagnosis *diagnosis)
{
    const char *driver = version_known(diagnosis->driver)
                             ? text_format(arena, "driver %s", diagnosis->driver.text)
                             : "driver not shown";
    size_t gpus = diagnosis->examination.host.gpus.count;
    return gpus ? text_format(arena, "%s, %zu GPU%s", driver, gpus, gpus == 1 ? "" : "s")
                : text_format(arena, "%s, GPU not shown", driver);
}

void health_print_line(struct arena *arena, FILE *out, const struct diagnosis *diagnosis)
{
    const struct finding *fault = first_fault(diagnosis);
    const char *detail = diagnosis->verdict == VERDICT_UNKNOWN
                             ? why_unknown(arena, diagnosis->unchecked)
                         : fault ? fault->message
                                 : what_was_judged(arena, diagnosis);
    const char *line = text_format(arena, "%s: %s", VERDICT_NAMES[diagnosis->verdict],
                                   windows_paths_spelled(arena, detail));
    fprintf(out, "%s\n", printable(arena, line, LINE_BYTES));
}

// A value has letters, digits, `-`, `_` and `.`, and one of the first two at each end.
static void print_label(struct arena *arena, FILE *out, const char *name, const char *text)
{
    const char *joined = text_join(arena, regex_all(arena, "([A-Za-z0-9_.]+)", text), "-");
    const char *value = regex_first(
        arena, text_format(arena, "([A-Za-z0-9](?:.{0,%d}[A-Za-z0-9])?)", LABEL_BYTES - 2), joined);
    if (value)
        fprintf(out, LABEL_NAMESPACE "/%s=%s\n", name, value);
}

// NULL if there are none or several.
static const char *only_model(gpu_list gpus)
{
    VEC_EACH (gpu, gpus) {
        if (!text_equal(gpu->name, gpus.items[0].name))
            return NULL;
    }
    return gpus.count ? gpus.items[0].name : NULL;
}

void health_print_labels(struct arena *arena, FILE *out, const struct diagnosis *diagnosis)
{
    const struct finding *fault = first_fault(diagnosis);
    print_label(arena, out, "verdict", VERDICT_NAMES[diagnosis->verdict]);
    print_label(arena, out, "cause", fault ? fault->key.code : NULL);
    print_label(arena, out, "driver", diagnosis->driver.text);
    print_label(arena, out, "cuda", diagnosis->driver_cuda.text);
    print_label(arena, out, "gpu", only_model(diagnosis->examination.host.gpus));
}

struct sample {
    const char *labels; // with their braces
    size_t value;
};

typedef VEC(struct sample) sample_list;

static const char *quoted(struct arena *arena, const char *text)
{
    const char *safe = printable(arena, text ? text : "", LINE_BYTES);
    char *escaped = arena_alloc(arena, 2 * strlen(safe) + 1);
    for (char *end = escaped; *safe; safe++) {
        if (*safe == '"' || *safe == '\\')
            *end++ = '\\';
        *end++ = *safe;
    }
    return text_format(arena, "\"%s\"", escaped);
}

static struct sample *sample_with(sample_list samples, const char *labels)
{
    VEC_EACH (sample, samples) {
        if (text_equal(sample->labels, labels))
            return sample;
    }
    return NULL;
}

// Names that differ may be spelled alike, and a series must not appear twice.
static void tally(struct arena *arena, sample_list *samples, const char *labels)
{
    struct sample *earlier = sample_with(*samples, labels);
    if (earlier)
        earlier->value++;
    else
        VEC_PUSH(arena, *samples, (struct sample){labels, 1});
}

static void print_gauge(FILE *out, const char *name, const char *help, sample_list samples)
{
    if (samples.count)
        fprintf(out, "# HELP cudawhy_%s %s\n# TYPE cudawhy_%s gauge\n", name, help, name);
    VEC_EACH (sample, samples)
        fprintf(out, "cudawhy_%s%s %zu\n", name, sample->labels, sample->value);
}

static sample_list verdict_samples(struct arena *arena, const struct diagnosis *diagnosis)
{
    sample_list samples = {0};
    for (enum verdict verdict = VERDICT_OK; verdict <= VERDICT_BROKEN; verdict++)
        VEC_PUSH(arena, samples,
                 (struct sample){text_format(arena, "{verdict=\"%s\"}", VERDICT_NAMES[verdict]),
                                 verdict == diagnosis->verdict});
    return samples;
}

static sample_list finding_samples(struct arena *arena, const struct diagnosis *diagnosis)
{
    sample_list samples = {0};
    VEC_EACH (finding, diagnosis->findings)
        tally(arena, &samples,
              text_format(arena, "{code=%s,severity=\"%s\"}", quoted(arena, (*finding)->key.code),
                          SEVERITY_NAMES[(*finding)->severity]));
    return samples;
}

static sample_list gpu_samples(struct arena *arena, gpu_list gpus)
{
    sample_list samples = {0};
    VEC_EACH (gpu, gpus) {
        const char *labels = text_format(arena, "{model=%s,cc=%s}", quoted(arena, gpu->name),
                                         quoted(arena, gpu->cc.text));
        bool has_room = samples.count < MAX_GPU_MODELS || sample_with(samples, labels);
        tally(arena, &samples, has_room ? labels : "{model=\"other\",cc=\"\"}");
    }
    return samples;
}

void health_print_metrics(struct arena *arena, FILE *out, const struct diagnosis *diagnosis)
{
    print_gauge(out, "verdict", "1 for the verdict of the check, 0 for the others.",
                verdict_samples(arena, diagnosis));
    print_gauge(out, "findings", "Findings, by code and severity.",
                finding_samples(arena, diagnosis));
    sample_list drivers = {0};
    if (version_known(diagnosis->driver))
        tally(arena, &drivers,
              text_format(arena, "{version=%s,cuda=%s}", quoted(arena, diagnosis->driver.text),
                          quoted(arena, diagnosis->driver_cuda.text)));
    print_gauge(out, "driver_info", "The driver, and the newest CUDA that it runs.", drivers);
    print_gauge(out, "gpus", "GPUs, by model and compute capability.",
                gpu_samples(arena, diagnosis->examination.host.gpus));
    print_gauge(out, "unchecked", "Things that could not be checked.",
                (sample_list){&(struct sample){"", diagnosis->unchecked.count}, 1, 1});
}
