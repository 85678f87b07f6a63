// Follows image-layout.md, image-index.md and config.md of the OCI image specification.
#include "archive/manifest.h"

#include "archive/digest.h"
#include "base/path.h"
#include "base/regex.h"

#include <jansson.h>
#include <string.h>

enum { MAX_DOCUMENTS = 1000, MAX_NESTING = 8, MAX_LAYERS = 1000 };

#ifdef __aarch64__
static const char OWN_PLATFORM[] = "linux/arm64";
#else
static const char OWN_PLATFORM[] = "linux/amd64";
#endif

typedef VEC(struct manifest) manifest_list;

struct search {
    struct tree *layout;
    struct arena *arena;
    bool has_flat_blobs;
    bool is_damaged; // then `fault` counts in any case
    size_t documents;
    manifest_list found;
    const char *fault; // the first; it counts only if no image is left
};

static void note_fault(struct search *search, const char *path, const char *fault)
{
    if (!search->fault)
        search->fault = text_format(search->arena, "has a `%s` that %s", path + 1, fault);
}

static json_t *read_document(struct search *search, const char *path)
{
    struct arena scratch = {0};
    bool is_allowed = ++search->documents <= MAX_DOCUMENTS;
    const char *text = is_allowed ? tree_read_text(search->layout, &scratch, path) : NULL;
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
    const char *digest = document ? digest_in_name(&scratch, path) : NULL;
    bool is_changed =
        digest &&
        !text_equal(digest,
                    digest_of(&scratch, tree_open(search->layout, tree_find(search->layout, path)),
                              NULL, NULL));
    arena_deinit(&scratch);
    if (is_changed) {
        search->is_damaged = true;
        search->fault = NULL;
        note_fault(search, path, "is damaged: it does not have its digest");
    }
    if (!document && !search->fault && !tree_exists(search->layout, path))
        search->fault = text_format(search->arena, "lacks `%s`", path + 1);
    else if (!document)
        note_fault(search, path, "is not JSON of at most 16 MB");
    return document;
}

static const char *text_at(struct search *search, json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text_is_set(text) ? text_format(search->arena, "%s", text) : NULL;
}

static void add_texts(struct search *search, json_t *object, const char *key, text_list *texts)
{
    json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            VEC_PUSH(search->arena, *texts, text_format(search->arena, "%s", text));
    }
}

static const char *blob_of(struct search *search, json_t *descriptor)
{
    text_list parts = text_split(search->arena, text_at(search, descriptor, "digest"), ":");
    return parts.count != 2 ? "/(no digest)"
           : search->has_flat_blobs
               ? text_format(search->arena, "/%s", parts.items[1])
               : text_format(search->arena, "/blobs/%s/%s", parts.items[0], parts.items[1]);
}

static const char *identity_of(struct search *search, const struct manifest *image)
{
    return text_format(search->arena, "%s %s", image->config,
                       image->layers.count ? image->layers.items[image->layers.count - 1].path
                                           : "");
}

// Of a configuration, or of an index's `platform`.
static const char *platform_in(struct search *search, json_t *object)
{
    const char *system = text_at(search, object, "os");
    const char *processor = text_at(search, object, "architecture");
    return text_format(search->arena, "%s/%s", system ? system : "linux",
                       processor ? processor : path_name(OWN_PLATFORM));
}

static void add_image(struct search *search, struct manifest image)
{
    const char *identity = identity_of(search, &image);
    VEC_EACH (same, search->found) {
        if (!text_equal(same->config, image.config) ||
            !text_equal(identity_of(search, same), identity))
            continue;
        VEC_EACH (tag, image.tags)
            VEC_PUSH(search->arena, same->tags, *tag);
        return;
    }
    json_t *document = read_document(search, image.config);
    json_t *start = json_object_get(document, "config");
    image.platform = platform_in(search, document);
    add_texts(search, json_object_get(document, "rootfs"), "diff_ids", &image.unpacked_digests);
    add_texts(search, start, "Env", &image.variables);
    add_texts(search, start, "Entrypoint", &image.command);
    add_texts(search, start, "Cmd", &image.command);
    image.working_folder = text_at(search, start, "WorkingDir");
    image.user = text_at(search, start, "User");
    // That platform marks an attestation.
    if (document && !text_equal(image.platform, "unknown/unknown"))
        VEC_PUSH(search->arena, search->found, image);
    json_decref(document);
}

static void read_manifest(struct search *search, json_t *document, text_list tags)
{
    json_t *config = json_object_get(document, "config");
    const char *type = text_at(search, config, "mediaType");
    if (!config || (type && !regex_first(search->arena, "(image\\.(?:config\\.)?v1\\+json)", type)))
        return;
    struct manifest image = {tags, .config = blob_of(search, config)};
    json_t *layers = json_object_get(document, "layers");
    for (size_t i = 0; i < json_array_size(layers); i++) {
        json_t *layer = json_array_get(layers, i);
        VEC_PUSH(search->arena, image.layers,
                 (struct layer){blob_of(search, layer),
                                (uint64_t)json_integer_value(json_object_get(layer, "size"))});
    }
    add_image(search, image);
}

static void read_index(struct search *search, const char *path, text_list tags, int nesting)
{
    static const char *const names[] = {"org.opencontainers.image.ref.name",
                                        "io.containerd.image.name"};
    json_t *document = read_document(search, path);
    read_manifest(search, document, tags);
    json_t *entries = json_object_get(document, "manifests");
    if (entries && nesting == MAX_NESTING)
        note_fault(search, path, "passes the limit of 8 indexes within one another");
    for (size_t i = 0; nesting < MAX_NESTING && i < json_array_size(entries) &&
                       search->documents <= MAX_DOCUMENTS;
         i++) {
        json_t *entry = json_array_get(entries, i);
        text_list own = {tags.items, tags.count, tags.count};
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            const char *name = text_at(search, json_object_get(entry, "annotations"), names[n]);
            if (name)
                text_list_add_once(search->arena, &own, name);
        }
        own.capacity = own.count;
        const char *blob = blob_of(search, entry);
        json_t *platform = json_object_get(entry, "platform");
        // `docker save` leaves out other platforms, but never an image that it names.
        if (!nesting && own.count && !tree_exists(search->layout, blob))
            VEC_PUSH(search->arena, search->found,
                     (struct manifest){own, platform ? platform_in(search, platform) : NULL, blob,
                                       .is_absent = true});
        else
            read_index(search, blob, own, nesting + 1);
    }
    json_decref(document);
}

static void read_dockers(struct search *search)
{
    json_t *document = read_document(search, "/manifest.json");
    search->has_flat_blobs = true;
    read_manifest(search, document, (text_list){0});
    for (size_t i = 0; i < json_array_size(document) && search->documents <= MAX_DOCUMENTS; i++) {
        json_t *entry = json_array_get(document, i);
        const char *config = text_at(search, entry, "Config");
        struct manifest image = {.config =
                                     path_join(search->arena, "/", config ? config : "Config")};
        text_list layers = {0};
        add_texts(search, entry, "RepoTags", &image.tags);
        add_texts(search, entry, "Layers", &layers);
        VEC_EACH (layer, layers)
            VEC_PUSH(search->arena, image.layers,
                     (struct layer){.path = path_join(search->arena, "/", *layer)});
        add_image(search, image);
    }
    json_decref(document);
}

// "app", "v2" and "app:v2" all name docker.io/library/app:v2.
static bool has_tag(struct arena *arena, const struct manifest *image, const char *wanted)
{
    VEC_EACH (tag, image->tags) {
        const char *whole = text_format(arena, "/%s", *tag);
        const char *name = regex_first(arena, "\\A(.*):[^/:]*\\z", whole);
        const char *end = text_format(arena, "/%s", wanted);
        if (text_ends_with(whole, end) || text_ends_with(name, end) ||
            (name && text_equal(whole + strlen(name) + 1, wanted)))
            return true;
    }
    return false;
}

static const char *platform_named(struct arena *arena, const char *word)
{
    const char *processor = regex_first(arena, "\\A(?:linux/)?(\\w+)(?:/v\\d+)?\\z", word);
    processor = text_equal(processor, "x86_64")    ? "amd64"
                : text_equal(processor, "aarch64") ? "arm64"
                                                   : processor;
    return processor ? text_format(arena, "linux/%s", processor) : word;
}

static manifest_list those_with(struct arena *arena, manifest_list all, const char *tag,
                                const char *platform)
{
    bool is_exact = false;
    VEC_EACH (image, all)
        is_exact |= text_list_has(image->tags, tag);
    manifest_list kept = {0};
    VEC_EACH (image, all) {
        if ((!tag || (is_exact ? text_list_has(image->tags, tag) : has_tag(arena, image, tag))) &&
            (!platform || !image->platform || text_equal(image->platform, platform)))
            VEC_PUSH(arena, kept, *image);
    }
    return kept;
}

static const char *titles_of(struct arena *arena, manifest_list images)
{
    text_list titles = {0};
    VEC_EACH (image, images) {
        const char *tag = image->tags.count ? image->tags.items[image->tags.count - 1] : "no tag";
        const char *detail = image->is_absent ? "missing" : image->platform;
        if (titles.count < 12)
            VEC_PUSH(arena, titles, text_format(arena, "%s (%s)", tag, detail));
    }
    return text_join(arena, titles, ", ");
}

const char *manifest_choose(struct tree *layout, const char *tag, const char *platform,
                            struct manifest *chosen)
{
    struct arena *arena = layout->arena;
    struct search search = {layout, .arena = arena};
    if (tree_exists(layout, "/index.json"))
        read_index(&search, "/index.json", (text_list){0}, 0);
    if (!search.found.count && tree_exists(layout, "/manifest.json"))
        read_dockers(&search);
    if (search.documents > MAX_DOCUMENTS)
        return text_format(arena, "passes the limit of %d manifests", MAX_DOCUMENTS);
    if (!search.found.count || search.is_damaged)
        return search.fault ? search.fault
                            : "is cut short, or holds no image: `docker save` makes one, and "
                              "--root reads an "
                              "unpacked tree, as from `docker export`";
    manifest_list fitting =
        those_with(arena, search.found, tag, platform ? platform_named(arena, platform) : NULL);
    manifest_list own = those_with(arena, fitting, NULL, OWN_PLATFORM);
    fitting = own.count && !platform ? own : fitting;
    if (fitting.count != 1)
        return text_format(arena, "holds %s; choose with --tag or --platform: %s",
                           fitting.count ? "several images" : "no such image",
                           titles_of(arena, fitting.count ? fitting : search.found));
    *chosen = fitting.items[0];
    if (chosen->is_absent)
        return text_format(arena, "lacks `%s`", chosen->config + 1);
    if (chosen->layers.count > MAX_LAYERS)
        return text_format(arena, "passes the limit of %d layers", MAX_LAYERS);
    return text_starts_with(chosen->platform, "linux/")
               ? NULL
               : text_format(arena, "is for %s, and only Linux images are read", chosen->platform);
}
