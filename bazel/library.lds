/* Exports namespace myna (functions, const methods, type information, virtual tables, thunks),
   and hides what was instantiated from Eigen, Boost and the standard library. */
{
  global: _ZN4myna*; _ZNK4myna*; _ZTIN4myna*; _ZTSN4myna*; _ZTVN4myna*;
          _ZThn*_N4myna*; _ZThn*_NK4myna*;
  local: *;
};
