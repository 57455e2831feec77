// A loop with no effects runs without the tests, and again with them if a NaN came out.
RWStructuredBuffer<float> data;

[Differentiable]
float f(float x)
{
    for (int i = 0; i < 1000; i++)
        x = x * x - 1;
    return x;
}

[numthreads(1, 1, 1)]
void main() { data[0] = fwd_diff(f)(diffPair(data[1], data[2])).d; }

/* Pass: zero-safe multiplication
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: f32, %7: i32, %8: f32 = loop %3, 0, %5 (%9: f32, %10: i32, %11: f32) {
    %12: i32 = add %10, 1
    %13: bool = lt %12, 1000
    %14: f32 = mul %9, %9
    %15: f32 = sub %14, 1.0
    %16: f32 = scale %11, %9
    %17: f32 = add %16, %16
    yield %13, %15, %12, %17
  }
  %18: &storage f32 = access %1, 0u
  store %18, %8
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: f32, %7: i32, %8: f32 = loop %3, 0, %5 (%9: f32, %10: i32, %11: f32) {
    %12: i32 = add %10, 1
    %13: bool = lt %12, 1000
    %14: f32 = mul %9, %9
    %15: f32 = sub %14, 1.0
    %16: f32 = mul #1 %9, %11
    %17: f32 = add %16, %16
    yield %13, %15, %12, %17
  }
  %18: u32 = bitcast %8
  %19: u32 = and %18, 2147483647u
  %20: bool = lt 2139095040u, %19
  %21: f32 = if %20 {
    %22: f32, %23: i32, %24: f32 = loop %3, 0, %5 (%25: f32, %26: i32, %27: f32) {
      %28: i32 = add %26, 1
      %29: bool = lt %28, 1000
      %30: f32 = mul %25, %25
      %31: f32 = sub %30, 1.0
      %32: bool = ne %27, 0.0
      %33: f32 = select %32, %25, 0.0
      %34: f32 = mul #1 %27, %33
      %35: f32 = add %34, %34
      yield %29, %31, %28, %35
    }
    yield %24
  } else {
    yield %8
  }
  %36: &storage f32 = access %1, 0u
  store %36, %21
}
*/
