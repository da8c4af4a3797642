#include "codecs/colour/space.h"

#include <math.h>

#include "core/sizes.h"

/* H.273's primaries, by their codes: white, red, green and blue. */
static const hp_chromaticities coded_primaries[] = {
    [1] = {{0.3127f, 0.329f}, {0.64f, 0.33f}, {0.3f, 0.6f}, {0.15f, 0.06f}},        /* sRGB */
    [4] = {{0.31f, 0.316f}, {0.67f, 0.33f}, {0.21f, 0.71f}, {0.14f, 0.08f}},        /* NTSC */
    [5] = {{0.3127f, 0.329f}, {0.64f, 0.33f}, {0.29f, 0.6f}, {0.15f, 0.06f}},       /* PAL */
    [6] = {{0.3127f, 0.329f}, {0.63f, 0.34f}, {0.31f, 0.595f}, {0.155f, 0.07f}},    /* 170M */
    [7] = {{0.3127f, 0.329f}, {0.63f, 0.34f}, {0.31f, 0.595f}, {0.155f, 0.07f}},    /* 240M */
    [8] = {{0.31f, 0.316f}, {0.681f, 0.319f}, {0.243f, 0.692f}, {0.145f, 0.049f}},  /* film */
    [9] = {{0.3127f, 0.329f}, {0.708f, 0.292f}, {0.17f, 0.797f}, {0.131f, 0.046f}}, /* BT.2020 */
    [10] = {{1.0f / 3, 1.0f / 3}, {1, 0}, {0, 1}, {0, 0}},                          /* XYZ */
    [11] = {{0.314f, 0.351f}, {0.68f, 0.32f}, {0.265f, 0.69f}, {0.15f, 0.06f}},     /* DCI-P3 */
    [12] = {{0.3127f, 0.329f}, {0.68f, 0.32f}, {0.265f, 0.69f}, {0.15f, 0.06f}},    /* Display P3 */
    [22] = {{0.3127f, 0.329f}, {0.63f, 0.34f}, {0.295f, 0.605f}, {0.155f, 0.077f}}, /* EBU */
};
static const hp_chromaticities *const srgb = &coded_primaries[HP_PRIMARIES_SRGB];

static const hp_matrix xyz_to_cones = {/* Bradford's */
                                       {{0.8951, 0.2664, -0.1614},
                                        {-0.7502, 1.7135, 0.0367},
                                        {0.0389, -0.0685, 1.0296}}};

/* The matrix that scales each axis by `matrix` times the XYZ of `white`. */
static hp_matrix scaling_by_white(const hp_matrix *matrix, const float white[2])
{
    double x = white[0], y = white[1], xyz[3] = {x / y, 1, (1 - x - y) / y};
    hp_matrix scaling = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            scaling.at[i][i] += matrix->at[i][j] * xyz[j];
    return scaling;
}

/* From RGB to the responses of the eye's cones, as shares of their responses to white. */
static hp_matrix rgb_to_cones(const hp_chromaticities *primaries)
{
    const float *corners[] = {primaries->red, primaries->green, primaries->blue};
    hp_matrix directions;
    for (int c = 0; c < 3; c++) {
        directions.at[0][c] = corners[c][0];
        directions.at[1][c] = corners[c][1];
        directions.at[2][c] = 1.0 - corners[c][0] - corners[c][1];
    }
    hp_matrix amounts = hp_matrix_inverse(&directions);
    amounts = scaling_by_white(&amounts, primaries->white);
    hp_matrix white = scaling_by_white(&xyz_to_cones, primaries->white);
    hp_matrix shares = hp_matrix_inverse(&white), all = hp_matrix_then(&amounts, &directions);
    all = hp_matrix_then(&all, &xyz_to_cones);
    return hp_matrix_then(&all, &shares);
}

hp_matrix hp_primaries_to_srgb(const hp_chromaticities *primaries)
{
    hp_matrix from = rgb_to_cones(primaries), to = rgb_to_cones(srgb);
    to = hp_matrix_inverse(&to);
    hp_matrix matrix = hp_matrix_then(&from, &to);
    /* Each of those products is right only up to a factor, which white settles. */
    double white = matrix.at[1][0] + matrix.at[1][1] + matrix.at[1][2];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix.at[i][j] /= white;
    return matrix;
}

/* Whether they make a colour space, and one that can be told from sRGB. Programs round sRGB's own
 * in different ways. */
static bool differ_from_srgb(const hp_chromaticities *primaries)
{
    const double least = 0.001, most = 100;
    if (!(primaries->white[1] > 0))
        return false;
    hp_matrix matrix = hp_primaries_to_srgb(primaries), inverse = hp_matrix_inverse(&matrix);
    bool differ = false, sound = hp_matrix_exists(&inverse);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            differ |= fabs(matrix.at[i][j] - (i == j)) > least;
            sound &= fabs(matrix.at[i][j]) < most;
        }
    return sound && differ;
}

static bool curve_of_code(int transfer, hp_curve *curve)
{
    enum { GAMMA_2_2 = 4, GAMMA_2_8 = 5, SMPTE_240M = 7, XV_YCC = 11, BT_1361 = 12 };
    double exponent = transfer == GAMMA_2_2            ? 2.2
                      : transfer == GAMMA_2_8          ? 2.8
                      : transfer == HP_TRANSFER_LINEAR ? 1
                                                       : 0;
    *curve = (hp_curve){exponent > 0                  ? HP_CURVE_POWER
                        : transfer == HP_TRANSFER_PQ  ? HP_CURVE_PQ
                        : transfer == HP_TRANSFER_HLG ? HP_CURVE_HLG
                                                      : HP_CURVE_SRGB,
                        exponent};
    return curve->kind != HP_CURVE_SRGB || hp_transfer_is_srgb(transfer) ||
           transfer == SMPTE_240M || transfer == XV_YCC || transfer == BT_1361;
}

static bool read_codes(const hp_colour *colour, hp_space *space)
{
    int code = colour->primaries == HP_CODE_UNSPECIFIED ? HP_PRIMARIES_SRGB : colour->primaries;
    hp_curve curve;
    if (code >= HP_COUNT(coded_primaries) || coded_primaries[code].white[1] == 0 ||
        !curve_of_code(colour->transfer, &curve))
        return false;
    *space = (hp_space){.curve = curve,
                        .primaries = coded_primaries[code],
                        .narrow_range = colour->narrow_range,
                        .from_codes = true};
    return true;
}

/* Programs write a gamma of 1/2.2 to mean sRGB. One that is absurd is ignored, as viewers do. */
static hp_curve curve_of_gamma(double gamma, bool own_primaries)
{
    bool means_srgb = !own_primaries && fabs(2.2 * gamma - 1) < 0.05;
    return means_srgb || !(gamma >= 0.01 && gamma <= 100) ? (hp_curve){HP_CURVE_SRGB}
                                                          : (hp_curve){HP_CURVE_POWER, 1 / gamma};
}

hp_space hp_space_of(const hp_colour *colour, bool gray)
{
    hp_space space = {.primaries = colour->chromaticities};
    if (colour->linear)
        space.curve = (hp_curve){HP_CURVE_POWER, 1};
    else if (!read_codes(colour, &space)) {
        if (colour->profile.data || colour->says_srgb)
            return (hp_space){colour->profile.data ? HP_SPACE_PROFILE : HP_SPACE_SRGB};
        if (colour->transfer && colour->gamma == 0)
            return (hp_space){HP_SPACE_UNKNOWN};
    }
    space.own_primaries = !gray && differ_from_srgb(&space.primaries);
    if (!space.own_primaries)
        space.primaries = *srgb;
    if (!colour->linear && !space.from_codes)
        space.curve = curve_of_gamma(colour->gamma, space.own_primaries);
    if (space.own_primaries || space.curve.kind != HP_CURVE_SRGB || space.narrow_range)
        space.kind = HP_SPACE_FORMULA;
    return space;
}

bool hp_space_fits_profile(const hp_space *space)
{
    return space->kind == HP_SPACE_FORMULA && !space->narrow_range &&
           (space->curve.kind == HP_CURVE_SRGB || space->curve.kind == HP_CURVE_POWER);
}
