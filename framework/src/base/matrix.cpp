#include "gpclab/base/matrix.hpp"

#include "base/memory.hpp"

namespace gpclab {

Matrix allocate(Index rows, Index columns) {
  Matrix matrix(rows, columns);
  prefer_huge_pages(matrix.data(), sizeof(double) * matrix.size());
  return matrix;
}

}  // namespace gpclab
