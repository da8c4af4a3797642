#include "explain/resamplers.h"

static const hp_resize_function pillow = {"Pillow", "image.resize(", false, false};
static const hp_resize_function opencv = {"OpenCV", "cv2.resize(image, ", false, false};
static const hp_resize_function torchvision = {"torchvision", "v2.functional.resize(x_uint8, ",
                                               true, false};
static const hp_resize_function torchvision_1 = {
    "torchvision", "transforms.functional.resize(x_uint8, ", true, false};
static const hp_resize_function pytorch = {"PyTorch", "F.interpolate(x, ", true, true};

/* A resize that keeps the size does nothing but round to 8 bits. */
#define ROUNDED " then resize --scale 1 --exact pillow"

/* clang-format off */
const hp_resampler hp_resamplers[HP_RESAMPLERS] = {
    {&pillow, "Image.BILINEAR", "--mode bilinear --exact pillow"},
    {&pillow, "Image.BICUBIC", "--mode bicubic --exact pillow"},
    {&pillow, "Image.LANCZOS", "--mode lanczos --exact pillow"},
    {&pillow, "Image.NEAREST", "--mode nearest-exact --exact pillow"},
    {&torchvision, "InterpolationMode.BILINEAR", "--mode bilinear --exact torchvision"},
    {&torchvision, "InterpolationMode.BICUBIC", "--mode bicubic --exact torchvision"},
    {&opencv, "interpolation=cv2.INTER_LINEAR", "--mode bilinear --exact opencv"},
    {&pytorch, "mode=\"bilinear\"", "--mode bilinear --no-antialias"},
    {&pytorch, "mode=\"bicubic\"", "--mode bicubic --no-antialias"},
    {&pytorch, "mode=\"bilinear\", antialias=True", "--mode bilinear"},
    {&pytorch, "mode=\"bicubic\", antialias=True", "--mode bicubic"},
    {&pytorch, "mode=\"bilinear\", align_corners=True", "--mode bilinear --align-corners", .shifts = true},
    {&pytorch, "mode=\"bicubic\", align_corners=True", "--mode bicubic --align-corners", .shifts = true},
    {&pytorch, "mode=\"area\"", "--mode area"},
    {&pytorch, "mode=\"nearest\"", "--mode nearest", .shifts = true},
    {&pytorch, "mode=\"nearest-exact\"", "--mode nearest-exact"},
    /* These come within a level of their libraries, and are seldom exact. */
    {&torchvision_1, "InterpolationMode.BILINEAR", "--mode bilinear" ROUNDED},
    {&torchvision_1, "InterpolationMode.BICUBIC", "--mode bicubic" ROUNDED},
    {&opencv, "interpolation=cv2.INTER_CUBIC", "--mode bicubic --no-antialias" ROUNDED},
};
/* clang-format on */
