RWStructuredBuffer<float> result;
T doubled<T : __BuiltinArithmeticType>(T x) { return x << T(1); } //! error works on the bits of integers
void computeMain() { result[0] = doubled(result[1]); }
