/* The request handler of a model server: from the bytes of an upload to the model's input, on
 * threads that share one chain. Here each file stands for a request:
 *
 *     cc server.c $(pkg-config --cflags --libs halfpix) -pthread -o server
 *     ./server cat.jpg dog.png
 */
#include <halfpix.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, SIDE = 224, MAX_UPLOAD = 32 << 20 };

static halfpix_chain *chain;
static char **requests;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* What one thread keeps from request to request. */
typedef struct {
    halfpix_context *context;
    unsigned char upload[MAX_UPLOAD];
    float samples[3][SIDE][SIDE];
} handler;

/* Fills in the handler's samples, and returns an HTTP status. */
static int handle(handler *self, size_t upload_bytes)
{
    halfpix_input input = {.bytes = self->upload, .size = upload_bytes};
    halfpix_tensor result = {.data = self->samples,
                             .device = {HALFPIX_CPU, 0},
                             .ndim = 3,
                             .dtype = {HALFPIX_FLOAT, 32, 1},
                             .shape = (int64_t[]){3, SIDE, SIDE}};
    switch (halfpix_run_into(self->context, chain, &input, &result)) {
    case HALFPIX_OK:
        return 200;
    case HALFPIX_BAD_INPUT:
    case HALFPIX_BAD_ARGUMENT: /* an array whose result has another shape */
        return 400;
    case HALFPIX_NO_MEMORY:
        return 503;
    default:
        return 500;
    }
}

static const char *next_request(void)
{
    pthread_mutex_lock(&lock);
    const char *name = *requests ? *requests++ : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}

static void *serve(void *argument)
{
    handler *self = argument;
    for (const char *name; (name = next_request());) {
        FILE *file = fopen(name, "rb");
        if (!file) {
            perror(name);
            continue;
        }
        int status = handle(self, fread(self->upload, 1, MAX_UPLOAD, file));
        fclose(file);
        if (status == 200)
            printf("%s: 200 the first sample is %.9g\n", name, self->samples[0][0][0]);
        else
            printf("%s: %d %s\n", name, status, halfpix_message(self->context));
    }
    return NULL;
}

static void check(int ok, const char *cause)
{
    if (ok)
        return;
    fprintf(stderr, "server: %s\n", cause);
    exit(1);
}

int main(int argc, char **argv)
{
    static handler handlers[THREADS];
    pthread_t threads[THREADS];
    check(argc > 1, "name some files");
    requests = argv + 1;
    /* The requests keep the processors busy, so the contexts need no threads of their own. */
    for (int i = 0; i < THREADS; i++) {
        handlers[i].context = halfpix_context_new(1);
        check(handlers[i].context != NULL, "out of memory");
    }
    halfpix_context *first = handlers[0].context;
    const char *text = "preset imagenet --max-pixels 50000000";
    check(halfpix_chain_parse(first, text, &chain) == HALFPIX_OK, halfpix_message(first));

    for (int i = 0; i < THREADS; i++)
        check(pthread_create(&threads[i], NULL, serve, &handlers[i]) == 0, "cannot start a thread");
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        halfpix_context_free(handlers[i].context);
    }
    halfpix_chain_free(chain);
    return 0;
}
