"""Names of regions and of origins, which are no rivals to those of towns and people. English data."""

from remanent.language.english import word_set


def _names(listed: str) -> frozenset[str]:
    return frozenset(name.replace("_", " ") for name in word_set(listed))


REGIONS = _names("""
    africa america asia europe scandinavia argentina australia austria bangladesh belgium brazil britain bulgaria canada
    chile china colombia croatia czechia czech_republic denmark ecuador egypt england estonia ethiopia finland france
    germany ghana greece holland hungary iceland india indonesia iran iraq ireland israel italy japan kenya korea latvia
    lithuania malaysia mexico morocco nepal netherlands new_zealand nigeria norway pakistan peru philippines poland
    portugal romania russia saudi_arabia scotland serbia slovakia slovenia south_africa south_korea spain sri_lanka
    sweden switzerland taiwan tanzania thailand tunisia turkey uae uganda uk ukraine united_kingdom united_states
    uruguay us usa venezuela vietnam wales
    alabama alaska arizona arkansas california colorado connecticut delaware florida georgia hawaii idaho illinois
    indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri montana
    nebraska nevada new_hampshire new_jersey new_mexico north_carolina north_dakota ohio oklahoma oregon pennsylvania
    rhode_island south_carolina south_dakota tennessee texas utah vermont virginia west_virginia wisconsin wyoming
    alberta british_columbia ontario queensland bavaria catalonia tuscany cornwall yorkshire bay_area midwest
""")
"""Whoever lives in one of these lives in a town too."""

ORIGINS = _names("""
    african american arab argentinian asian australian austrian belgian brazilian british canadian chilean chinese
    colombian croatian cuban czech danish dutch egyptian english european filipino finnish french german greek hungarian
    indian indonesian iranian irish israeli italian jamaican japanese kenyan korean lebanese mexican moroccan nigerian
    norwegian pakistani persian peruvian polish portuguese romanian russian scottish serbian spanish swedish swiss thai
    turkish ukrainian vietnamese welsh
    buddhist catholic hindu jewish mormon muslim protestant sikh
""")
"""They have a capital, but say what someone is, and not who."""
