// Once its loop is unrolled, the array has only constant indices.
RWStructuredBuffer<float> data;

[numthreads(1, 1, 1)]
void main()
{
    float pair[2];
    for (int i = 0; i < 2; i++)
        pair[i] = data[i];
    data[2] = pair[0] * pair[1];
}

/* Pass: scalar replacement
Before {
  %0: &local [f32; 2] = var
  %1: structured_buffer<f32, rw, dim1> = load @data
  %2: &storage [f32; 0] = contents %1
  %3: &storage f32 = access %2, 0u
  %4: f32 = load %3
  %5: &local f32 = access %0, 0u
  store %5, %4
  %6: &storage f32 = access %2, 1u
  %7: f32 = load %6
  %8: &local f32 = access %0, 1u
  store %8, %7
  %9: f32 = load %5
  %10: f32 = load %8
  %11: &storage f32 = access %2, 2u
  %12: f32 = mul %9, %10
  store %11, %12
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 1u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 2u
  %7: f32 = mul %3, %5
  store %6, %7
}
*/
