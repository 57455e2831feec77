// The derivative needs the call's result, and can then reuse its exponentials.
RWStructuredBuffer<float> data;

[Differentiable]
float f(float x) { return x < 0 ? 0 : exp(exp(x)); }

[numthreads(1, 1, 1)]
void main()
{
    var x = diffPair(data[0]);
    bwd_diff(f)(x, f(x.p) - 1);
    data[1] = x.d;
}

/* Pass: jump threading
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: bool = lt %3, 0.0
  %5: f32 = if %4 {
    yield 0.0
  } else {
    %6: f32 = exp %3
    %7: f32 = exp %6
    yield %7
  }
  %8: f32 = sub %5, 1.0
  %9: f32 = if %4 {
    yield 0.0
  } else {
    %10: f32 = exp %3
    %11: f32 = exp %10
    %12: f32 = scale %8, %11
    %13: f32 = scale %12, %10
    yield %13
  }
  %14: &storage f32 = access %1, 1u
  store %14, %9
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: bool = lt %3, 0.0
  %5: f32 = if %4 {
    yield 0.0
  } else {
    %6: f32 = exp %3
    %7: f32 = exp %6
    %8: f32 = sub %7, 1.0
    %9: f32 = scale %8, %7
    %10: f32 = scale %9, %6
    yield %10
  }
  %11: &storage f32 = access %1, 1u
  store %11, %5
}
*/
