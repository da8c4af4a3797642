/* To add a class, add its row here and its name to docs/matching.md, from which
 * scripts/check-matching takes the classes that it holds against transformers. */
#include "models/classes.h"

#include <stdio.h>
#include <string.h>

const hp_normalization hp_imagenet_normalization = {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
static const hp_normalization halves = {{0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}};
static const hp_normalization ones = {{1, 1, 1}, {1, 1, 1}};
static const hp_normalization clip = {{0.48145466, 0.4578275, 0.40821073},
                                      {0.26862954, 0.26130258, 0.27577711}};
static const hp_normalization canopy = {{0.42, 0.411, 0.296}, {0.213, 0.156, 0.143}};
static const hp_normalization reversed_imagenet = {{0.406, 0.456, 0.485}, {0.225, 0.224, 0.229}};

/* clang-format off */
#define FIXED(width, height) {HP_FORM_FIXED, width, height}
#define SQUARE(side) FIXED(side, side)
#define SHORT(side) {HP_FORM_SHORT, side, side}
#define LONG(side) {HP_FORM_LONG, side, side}
#define BETWEEN(least, most) {HP_FORM_SHORT_LONG, least, most}
#define IMAGENET (&hp_imagenet_normalization)
#define BILINEAR HP_PIL_BILINEAR
#define BICUBIC HP_PIL_BICUBIC
#define PLAIN HP_SIZED_PLAINLY

enum {
    BASE = HP_MAY_CROP | HP_MAY_PAD, /* the steps of transformers' base class */
    CROPS = HP_MAY_CROP | HP_CROP_ON,
    PADS = HP_MAY_PAD | HP_PAD_ON,
    LIKE_CLIP = BASE | CROPS | HP_SHORT_SIDE,
    LIKE_DETR = PADS | HP_SHORT_SIDE,
};

static const hp_processor_class classes[] = {
    {"Apertus1p5", "apertus1p5", HP_SIZED_QWEN, {HP_FORM_PIXELS, 16384, 1960000}, BICUBIC, &halves,
     HP_NO_PIL, .multiple = 16},
    {"Beit", "beit data2vec-vision", PLAIN, SQUARE(224), BICUBIC, &halves, HP_MAY_CROP,
     .crop = 224},
    {"Bit", "bit dinov2 focalnet hiera pixio", PLAIN, SHORT(224), BICUBIC, &clip, LIKE_CLIP,
     .crop = 224},
    {"Blip", "blip blip-2 instructblip", PLAIN, SQUARE(384), BICUBIC, &clip, BASE,
     .harmless = "size_divisor"},
    {"BridgeTower", "bridgetower", HP_SIZED_VILT, SHORT(288), BICUBIC, &clip, CROPS | HP_SHORT_SIDE,
     .crop = 288, .multiple = 32},
    {"Chameleon", "chameleon", PLAIN, SHORT(512), HP_PIL_LANCZOS, &ones, LIKE_CLIP, .crop = 512,
     .rescale_factor = 0.0078},
    {"ChineseCLIP", "chinese_clip", PLAIN, SHORT(224), BICUBIC, &clip, LIKE_CLIP, .crop = 224},
    {"CHMv2", "chmv2", HP_SIZED_DPT, SQUARE(384), BICUBIC, &canopy,
     HP_RESIZE_OFF | HP_PAD_ON | HP_NO_PIL, .multiple = 16},
    {"CLIP", "clip aimv2 aimv2_vision_model altclip florence2 git groupvit kosmos-2 metaclip_2 "
     "mlcd vipllava xclip", PLAIN, SHORT(224), BICUBIC, &clip, LIKE_CLIP, .crop = 224},
    {"CohereCompass", "cohere_compass", HP_SIZED_QWEN, BETWEEN(3136, 1003520), BICUBIC, &clip,
     .patches = {14, 2, 2}},
    {"ConditionalDetr", "conditional_detr", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR},
    {"ConvNext", "convnext convnextv2 cvt regnet resnet", HP_SIZED_CONVNEXT, SHORT(384), BICUBIC,
     &halves, HP_MAY_CROP | HP_SHORT_SIDE, .crop_pct = 0.875},
    {"DeformableDetr", "deformable_detr lw_detr", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR,
     IMAGENET, LIKE_DETR},
    {"DeiT", "deit", PLAIN, SQUARE(256), BICUBIC, &halves, BASE | CROPS, .crop = 224},
    {"Detr", "detr omdet-turbo table-transformer", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR,
     IMAGENET, LIKE_DETR},
    {"DINOv3ViT", "dinov3_vit", PLAIN, SQUARE(224), BILINEAR, IMAGENET,
     HP_MAY_CROP | HP_RESIZES_FLOATS | HP_NO_PIL},
    {"DPT", "dpt depth_anything", HP_SIZED_DPT, SQUARE(384), BICUBIC, &halves},
    {"EfficientNet", "efficientnet align", PLAIN, SQUARE(346), BICUBIC, &halves,
     HP_MAY_CROP | HP_HAS_TOP, .crop = 289},
    {"Eomt", "eomt eomt_dinov3", PLAIN, BETWEEN(640, 640), BILINEAR, IMAGENET,
     HP_SHORT_SIDE | HP_OWN_PADDING},
    {"Ernie4_5_VLMoe", "ernie4_5_vl_moe", HP_SIZED_QWEN, BETWEEN(3136, 4842768), BICUBIC, &clip,
     HP_SIZE_ONLY, .patches = {14, 2, 1}, .old_name = "Ernie4_5_VL_Moe"},
    {"Flava", "flava", PLAIN, SQUARE(224), BICUBIC, &clip, CROPS, .crop = 224,
     .harmless = "*codebook_* input_size_patches total_mask_patches"},
    {"Gemma3", "gemma3 shieldgemma2 t5gemma2 t5gemma2_encoder", PLAIN, SQUARE(224), BILINEAR,
     &halves, .harmless = "pan_and_scan_*"},
    {"GLPN", "glpn", HP_SIZED_GLPN, {0}, BILINEAR, NULL, HP_NORMALIZE_OFF, .multiple = 32},
    {"GotOcr2", "got_ocr2 aya_vision internvl qianfan_ocr", PLAIN, SQUARE(384), BICUBIC, &clip,
     .harmless = "min_patches max_patches"},
    {"GroundingDino", "grounding-dino mm-grounding-dino", HP_SIZED_DETR, BETWEEN(800, 1333),
     BILINEAR, IMAGENET, LIKE_DETR},
    {"HunYuanVL", "hunyuan_vl", HP_SIZED_QWEN, BETWEEN(262144, 4194304), BICUBIC, &clip,
     HP_ALWAYS_BICUBIC | HP_ROWS_OF_PATCHES, .patches = {16, 2, 1},
     .harmless = "spatial_patch_size"},
    {"HYV4VL", "hy_v4_vl", HP_SIZED_QWEN, BETWEEN(262144, 4194304), BICUBIC, &clip,
     HP_ALWAYS_BICUBIC | HP_ROWS_OF_PATCHES, .patches = {16, 2, 1},
     .harmless = "spatial_patch_size"},
    {"Idefics", "idefics", PLAIN, SQUARE(224), BICUBIC, &clip, BASE | HP_IMAGE_SIZE,
     .harmless = "image_num_channels"},
    {"LayoutLMv2", "layoutlmv2 layoutxlm", PLAIN, SQUARE(224), BILINEAR, NULL,
     HP_NEVER_RESCALES | HP_NEVER_NORMALIZES | HP_BGR},
    {"LayoutLMv3", "layoutlmv3 udop", PLAIN, SQUARE(224), BILINEAR, &halves, HP_MAY_CROP},
    {"Levit", "levit", HP_SIZED_LEVIT, SHORT(224), BICUBIC, IMAGENET, LIKE_CLIP, .crop = 224},
    {"Llava", "llava", PLAIN, SHORT(224), BICUBIC, &clip, CROPS | HP_SHORT_SIDE | HP_OWN_PADDING,
     .crop = 224},
    {"Mask2Former", "mask2former", HP_SIZED_MASKFORMER, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR, .multiple = 32, .harmless = "size_divisibility"},
    {"MaskFormer", "maskformer", HP_SIZED_MASKFORMER, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR, .multiple = 32, .harmless = "size_divisibility"},
    {"MiniMaxM3VL", "minimax_m3_vl", HP_SIZED_QWEN, BETWEEN(3136, 451584), BICUBIC, &clip,
     HP_NO_PIL, .patches = {14, 2, 2}},
    {"MobileNetV1", "mobilenet_v1", PLAIN, SHORT(256), BILINEAR, &halves, LIKE_CLIP, .crop = 224},
    {"MobileNetV2", "mobilenet_v2", PLAIN, SHORT(256), BILINEAR, &halves, CROPS | HP_SHORT_SIDE,
     .crop = 224},
    {"MobileViT", "mobilevit mobilevitv2", PLAIN, SHORT(224), BICUBIC, NULL,
     CROPS | HP_SHORT_SIDE | HP_NEVER_NORMALIZES | HP_BGR | HP_BGR_IS_SETTING, .crop = 256,
     .harmless = "do_flip_channels"},
    {"OneFormer", "oneformer", PLAIN, BETWEEN(800, 1333), BILINEAR, IMAGENET, HP_SHORT_SIDE},
    {"Ovis2", "ovis2", PLAIN, SQUARE(384), BICUBIC, &clip,
     .harmless = "min_patches max_patches use_covering_area_grid"},
    {"OwlViT", "owlvit", PLAIN, SQUARE(768), BICUBIC, &clip, BASE | HP_BARE_RESCALE, .crop = 768},
    {"PI0", "pi0 pi05", PLAIN, {HP_FORM_BOX, 224, 224}, BICUBIC, &halves,
     BASE | PADS | HP_SHORT_SIDE | HP_NO_PIL, .pad = 224},
    {"Pixtral", "pixtral lighton_ocr mistral3 mistral_large4", HP_SIZED_PIXTRAL, LONG(1024),
     BICUBIC, &clip, .multiple = 16},
    {"PoolFormer", "poolformer", HP_SIZED_POOLFORMER, SHORT(224), BICUBIC, IMAGENET, LIKE_CLIP,
     .crop = 224, .crop_pct = 0.9},
    {"PPChart2Table", "pp_chart2table", PLAIN, SQUARE(1024), BICUBIC, &clip, BASE},
    {"PPLCNet", "pp_lcnet", HP_SIZED_PPLCNET, SQUARE(256), BILINEAR, &reversed_imagenet,
     CROPS | HP_BGR | HP_NO_PIL, .crop = 224},
    {"PromptDepthAnything", "prompt_depth_anything", HP_SIZED_DPT, SQUARE(384), BICUBIC, &halves,
     .harmless = "prompt_scale_to_meter"},
    {"Pvt", "pvt pvt_v2", PLAIN, SQUARE(224), BICUBIC, IMAGENET, BASE},
    {"Qwen2VL", "qwen2_vl colqwen2 cosmos3_omni dots3_note exaone4_5 hyperclovax_vision_v2 lfm3_vl "
     "llava_onevision1_5 qwen2_5_omni qwen2_5_vl qwen3_5 qwen3_5_moe qwen3_omni_moe qwen3_vl qwen4 "
     "qwen4_exp qwen4_moe", HP_SIZED_QWEN, BETWEEN(3136, 1003520), BICUBIC, &clip,
     .patches = {14, 2, 2}, .old_name = "Qwen2_5_VL"},
    {"RTDetr", "rt_detr deimv2", HP_SIZED_DETR, SQUARE(640), BILINEAR, IMAGENET,
     HP_MAY_PAD | HP_SHORT_SIDE | HP_NORMALIZE_OFF},
    {"Sam", "sam sam_hq", HP_SIZED_SAM, LONG(1024), BILINEAR, IMAGENET, BASE | PADS, .pad = 1024},
    {"Sam2", "sam2 edgetam sam2_video", PLAIN, SQUARE(1024), BILINEAR, IMAGENET, BASE | HP_NO_PIL},
    {"Sam3", "sam3 sam3_lite_text sam3_tracker sam3_tracker_video sam3_video", PLAIN, SQUARE(1008),
     BILINEAR, &halves, BASE | HP_NO_PIL},
    {"Sapiens2", "sapiens2", PLAIN, FIXED(768, 1024), BILINEAR, IMAGENET,
     HP_MAY_CROP | HP_OWN_PADDING | HP_NO_PIL, .crop = 224, .harmless = "keypoint_*"},
    {"Segformer", "segformer upernet", PLAIN, SQUARE(512), BILINEAR, IMAGENET},
    {"SegGpt", "seggpt", PLAIN, SQUARE(448), BICUBIC, IMAGENET},
    {"Siglip", "siglip colpali gemma3n paligemma", PLAIN, SQUARE(224), BICUBIC, &halves,
     BASE | HP_SHORT_SIDE},
    {"SuperPoint", "superpoint", PLAIN, FIXED(640, 480), BILINEAR, NULL,
     HP_SHORT_SIDE | HP_NEVER_NORMALIZES},
    {"TextNet", "textnet", HP_SIZED_TEXTNET, SHORT(640), BILINEAR, IMAGENET,
     HP_MAY_CROP | HP_SHORT_SIDE, .crop = 224, .multiple = 32},
    {"Tipsv2", "tipsv2", PLAIN, SQUARE(448), BILINEAR, NULL, BASE | HP_NORMALIZE_OFF | HP_NO_PIL},
    {"Tipsv2Dpt", "tipsv2_dpt", PLAIN, SQUARE(448), BILINEAR, NULL,
     BASE | HP_NORMALIZE_OFF | HP_NO_PIL},
    {"VideoLlama3", "video_llama_3", HP_SIZED_QWEN, BETWEEN(3136, 1003520), BICUBIC, &halves,
     .patches = {14, 1, 1}},
    {"Vilt", "vilt", HP_SIZED_VILT, SHORT(384), BICUBIC, &halves, HP_SHORT_SIDE, .multiple = 32},
    {"ViT", "vit clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr vit_mae vit_msn", PLAIN,
     SQUARE(224), BILINEAR, &halves, BASE},
    {"Yolos", "yolos", HP_SIZED_YOLOS, BETWEEN(800, 1333), BILINEAR, IMAGENET, LIKE_DETR},
};
/* clang-format on */

static const char branching[] =
    "Aria Cohere2Vision DeepseekOcr2 GraniteDocling Idefics2 Idefics3 Lfm2Vl Llama4 LlavaNext "
    "LlavaOnevision MiniCPMOcr MiniCPMV4_6 Mllama Molmo2 PerceptionLM Phi4Multimodal SmolVLM "
    "Step3p7 UnlimitedOcr";

typedef struct {
    char text[64];
} stem;

/* The name without its ending, or empty if it has none that transformers ever gave. */
static stem stem_of(const char *name)
{
    static const char *const endings[] = {"ImageProcessor", "ImageProcessorFast",
                                          "ImageProcessorPil", "FeatureExtractor"};
    stem found = {0};
    for (int i = 0; i < HP_COUNT(endings); i++) {
        const char *ending = strstr(name, endings[i]);
        if (ending && strcmp(ending, endings[i]) == 0)
            snprintf(found.text, sizeof found.text, "%.*s", (int)(ending - name), name);
    }
    return found;
}

const hp_processor_class *hp_class_named(const char *name)
{
    stem wanted = stem_of(name);
    for (int i = 0; i < HP_COUNT(classes); i++)
        if (strcmp(wanted.text, classes[i].name) == 0 ||
            hp_is_listed(wanted.text, classes[i].old_name))
            return &classes[i];
    return NULL;
}

const hp_processor_class *hp_class_of_model(const char *model_type)
{
    for (int i = 0; i < HP_COUNT(classes); i++)
        if (hp_is_listed(model_type, classes[i].model_types))
            return &classes[i];
    return NULL;
}

bool hp_class_branches(const char *name)
{
    return hp_is_listed(stem_of(name).text, branching);
}
