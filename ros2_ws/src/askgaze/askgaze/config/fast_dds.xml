<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <!-- A query is a megabyte or two. Most of it overflows the usual 512 kB, and must be sent again. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>6291456</segment_size>
      <maxMessageSize>65500</maxMessageSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="askgaze" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>roomy_shared_memory</transport_id></userTransports>
      <!-- It would wait 20 s for a killed subscriber, and meanwhile send its successor no gaze. -->
      <builtin>
        <discovery_config>
          <leaseDuration><sec>3</sec></leaseDuration>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
