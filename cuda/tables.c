/* A table is known by serial numbers alone, so its plan may be freed at any time. */
#include "cuda/tables.h"

#include <stdlib.h>

#include "cuda/transfer.h"

/* What a queue keeps from earlier runs. The last run's tables stay, however large they are. */
enum { MOST_TABLES = 512, MOST_BYTES = 64 << 20 };

typedef struct {
    uint64_t serial; /* of a plan, or of a side input */
    int number;      /* among that plan's tables */
    int64_t words;
} table_name;

typedef struct hp_gpu_table {
    struct hp_gpu_table *next;
    table_name name;
    int64_t run; /* the last that used it */
    void *data;
} table;

static void *put_first(hp_gpu_queue *queue, table *used)
{
    used->run = queue->runs;
    used->next = queue->tables;
    queue->tables = used;
    return used->data;
}

static void *find(hp_gpu_queue *queue, table_name name)
{
    for (table **link = &queue->tables; *link; link = &(*link)->next) {
        table *found = *link;
        if (found->name.serial == name.serial && found->name.number == name.number &&
            found->name.words == name.words) {
            *link = found->next;
            return put_first(queue, found);
        }
    }
    return NULL;
}

static void *send(hp_gpu_queue *queue, table_name name, const void *host)
{
    int64_t bytes = name.words * (int64_t)sizeof(uint32_t);
    table *made = malloc(sizeof *made);
    if (!made) {
        hp_queue_check(queue, cudaErrorMemoryAllocation);
        return NULL;
    }
    *made = (table){.name = name, .data = hp_queue_alloc(queue, bytes)};
    hp_queue_send(queue, made->data, host, bytes);
    return put_first(queue, made);
}

/* The serial of the side input that `host` is, or 0 if it is none. Plans for inputs of different
 * sizes share those. */
static uint64_t side_input_serial(const hp_plan *plan, const void *host)
{
    const hp_operand *operand = plan->kind == HP_PLAN_POINT  ? &plan->point.operand
                                : plan->kind == HP_PLAN_WARP ? &plan->warp.field
                                                             : NULL;
    return operand && operand->data == host ? operand->serial : 0;
}

void *hp_queue_table(hp_gpu_queue *queue, const void *host, int64_t words)
{
    if (!host || queue->failed)
        return NULL;
    table_name name = {side_input_serial(queue->plan, host), 0, words};
    if (name.serial == HP_ON_DEVICE)
        return (void *)host;
    if (!name.serial)
        name = (table_name){queue->plan->serial, queue->plan_tables++, words};
    void *known = find(queue, name);
    return known ? known : send(queue, name, host);
}

void *hp_queue_known_table(hp_gpu_queue *queue, int64_t words)
{
    void *known = find(queue, (table_name){queue->plan->serial, queue->plan_tables, words});
    queue->plan_tables += known != NULL;
    return known;
}

static void free_from(hp_gpu_queue *queue, table **link)
{
    while (*link) {
        table *old = *link;
        *link = old->next;
        hp_queue_free(queue, old->data);
        free(old);
    }
}

void hp_queue_trim_tables(hp_gpu_queue *queue)
{
    table **link = &queue->tables;
    while (*link && (*link)->run == queue->runs)
        link = &(*link)->next;
    for (int64_t count = 0, bytes = 0; *link && count < MOST_TABLES; count++) {
        bytes += (*link)->name.words * (int64_t)sizeof(uint32_t);
        if (bytes > MOST_BYTES)
            break;
        link = &(*link)->next;
    }
    free_from(queue, link);
}

void hp_queue_free_tables(hp_gpu_queue *queue)
{
    free_from(queue, &queue->tables);
}
