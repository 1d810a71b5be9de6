#include "engine/history/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

class Inflater {
 public:
  Inflater() { inflateInit2(&stream_, kGzipWindow); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  // False once no more is wanted or can be read.
  bool feed(std::string_view packed, const FileSystem::BlockTaker& take) {
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    do {
      if (status_ == Z_STREAM_END) inflateReset(&stream_);  // files may have been joined
      stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
      stream_.avail_out = static_cast<uInt>(block_.size());
      status_ = inflate(&stream_, Z_NO_FLUSH);
      const std::size_t size = block_.size() - stream_.avail_out;
      stopped_ = size > 0 && !take({block_.data(), size});
      if (stopped_ || (status_ != Z_OK && status_ != Z_STREAM_END && status_ != Z_BUF_ERROR)) return false;
    } while (stream_.avail_in > 0 || (stream_.avail_out == 0 && status_ != Z_STREAM_END));
    return true;
  }
  bool isDamaged() const { return !stopped_ && status_ != Z_STREAM_END; }

 private:
  static constexpr int kGzipWindow = 16 + MAX_WBITS;

  z_stream stream_ = {};
  std::string block_ = std::string(128 * 1024, '\0');
  int status_ = Z_OK;
  bool stopped_ = false;
};

}  // namespace

std::optional<Diagnostic> readUnpackedBlocks(const FileSystem& files, const std::string& path,
                                             const FileSystem::BlockTaker& take) {
  std::optional<Inflater> inflater;
  bool isFirst = true;
  std::optional<Diagnostic> error = files.readBlocks(path, [&](std::string_view block) {
    if (isFirst && block.starts_with("\x1f\x8b")) inflater.emplace();
    isFirst = false;
    return inflater ? inflater->feed(block, take) : take(block);
  });
  if (error || !inflater || !inflater->isDamaged()) return error;
  return Diagnostic{
      .message = cat(path, " is a damaged or unfinished gzip file; only its first part was read"),
      .severity = Severity::Warning};
}

}  // namespace condor_policy::history
