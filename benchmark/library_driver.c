/* usage: library_driver CHAIN SIDE
 * Prints the microseconds that libhalfpix takes to parse and free CHAIN, and then those to run it
 * on a uint8 tensor of 3,SIDE,SIDE. Each is the least of many short turns. */
#include <halfpix.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TURNS = 500, CALLS = 20, MAX_SIDE = 256 };

static halfpix_context *context;
static const char *text;
static halfpix_chain *chain;
static halfpix_input input;
static halfpix_tensor *result;

static void check(halfpix_status status)
{
    if (status == HALFPIX_OK)
        return;
    fprintf(stderr, "%s\n", halfpix_message(context));
    exit(1);
}

static void parse(void)
{
    halfpix_chain_free(chain);
    check(halfpix_chain_parse(context, text, &chain));
}

static void run(void)
{
    check(halfpix_run_into(context, chain, &input, result));
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void print_time(void (*call)(void))
{
    double least = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        double start = microseconds();
        for (int i = 0; i < CALLS; i++)
            call();
        least = fmin(least, (microseconds() - start) / CALLS);
    }
    printf("%.3f\n", least);
}

int main(int argc, char **argv)
{
    static unsigned char samples[3 * MAX_SIDE * MAX_SIDE];
    int64_t side = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    context = halfpix_context_new(0);
    if (side < 1 || side > MAX_SIDE || !context)
        return 2;
    text = argv[1];
    input.tensor = &(halfpix_tensor){
        samples, {HALFPIX_CPU, 0}, 3, {HALFPIX_UINT, 8, 1}, (int64_t[]){3, side, side}};
    print_time(parse);
    check(halfpix_run(context, chain, &input, &result));
    print_time(run);
    return 0;
}
