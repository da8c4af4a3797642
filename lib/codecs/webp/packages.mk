MODULES += lib/codecs/webp:libwebpdemux:libwebpmux:libwebp
