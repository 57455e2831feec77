// The two calls take the same course, and share their sines.
RWStructuredBuffer<float> data;

float sweep(float x)
{
    for (int i = 0; i < 1000; i++)
        x = x * sin(float(i));
    return x;
}

[numthreads(1, 1, 1)]
void main() { data[0] = sweep(data[1]) + sweep(data[2]); }

/* Pass: loop fusion
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: f32, %5: i32 = loop %3, 0 (%6: f32, %7: i32) {
    %8: i32 = add %7, 1
    %9: bool = lt %8, 1000
    %10: f32 = convert %7
    %11: f32 = sin %10
    %12: f32 = mul %6, %11
    yield %9, %12, %8
  }
  %13: &storage f32 = access %1, 2u
  %14: f32 = load %13
  %15: f32, %16: i32 = loop %14, 0 (%17: f32, %18: i32) {
    %19: i32 = add %18, 1
    %20: bool = lt %19, 1000
    %21: f32 = convert %18
    %22: f32 = sin %21
    %23: f32 = mul %17, %22
    yield %20, %23, %19
  }
  %24: &storage f32 = access %1, 0u
  %25: f32 = add %4, %15
  store %24, %25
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
    %14: f32 = convert %10
    %15: f32 = sin %14
    %16: f32 = mul %9, %15
    %17: f32 = mul %11, %15
    yield %13, %16, %12, %17
  }
  %18: &storage f32 = access %1, 0u
  %19: f32 = add %6, %8
  store %18, %19
}
*/
