// C code often spells offsetof as `&((T*)0)->member`, which UBSan reports although it reads
// nothing.
#pragma once

namespace tablefuzz::check {

// While one lives that is `allowed`, naming a member through a null pointer does not end the
// program, if the table was compiled with -fsanitize-recover=null,object-size. Reading or writing
// that member still does, by a segmentation fault.
class NullOffsets {
 public:
  explicit NullOffsets(bool allowed);
  ~NullOffsets();
  NullOffsets(const NullOffsets&) = delete;
  NullOffsets& operator=(const NullOffsets&) = delete;
};

}  // namespace tablefuzz::check
