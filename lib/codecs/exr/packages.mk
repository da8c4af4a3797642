MODULES += lib/codecs/exr:OpenEXR
