#include "import/decoder.h"

#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <new>

#include "support/error.h"

namespace stint {
namespace {

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kExpectGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  std::string_view name() const override { return "gzip"; }

  Step decode(std::string_view input, std::span<char> output) override {
    // Tapes and block devices pad a file with zeros.
    if (stream_.total_in == 0 && input.starts_with('\0')) {
      return {std::min(input.find_first_not_of('\0'), input.size()), 0, true};
    }
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    const Step step{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                    status == Z_STREAM_END, stream_.msg};
    if (step.complete) inflateReset(&stream_);  // Another member may follow.
    return step;
  }

 private:
  z_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  std::string_view name() const override { return "zstd"; }

  Step decode(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    // A failing call does not say what it produced, so ask for no more than one block.
    ZSTD_outBuffer out{output.data(), std::min(output.size(), ZSTD_DStreamOutSize()), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    return {in.pos, out.pos, status == 0,
            ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Utf16Decoder final : public Decoder {
 public:
  Utf16Decoder() {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw errno_error("UTF-16", "convert");
  }
  ~Utf16Decoder() override { iconv_close(converter_); }

  std::string_view name() const override { return "UTF-16"; }

  Step decode(std::string_view input, std::span<char> output) override {
    char* in = const_cast<char*>(input.data());
    char* out = output.data();
    std::size_t in_left = input.size();
    std::size_t out_left = output.size();
    const bool invalid =
        iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ;
    constexpr std::string_view kReplacement = "\xef\xbf\xbd";
    if (invalid && out_left >= kReplacement.size()) {  // A lone surrogate.
      out_left -= kReplacement.copy(out, out_left);
      in_left -= sizeof(char16_t);
    }
    return {input.size() - in_left, output.size() - out_left, in_left == 0};
  }

 private:
  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
};

}  // namespace

std::unique_ptr<Decoder> decoder_for(std::string_view start) {
  if (start.starts_with("\x1f\x8b\x08")) return std::make_unique<GzipDecoder>();
  // The second is the skippable frame that pzstd starts with.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18\x04")) {
    return std::make_unique<ZstdDecoder>();
  }
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    return std::make_unique<Utf16Decoder>();
  }
  return nullptr;
}

}  // namespace stint
